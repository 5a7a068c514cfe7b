#ifndef RESULTS_MIGRATION_H
#define RESULTS_MIGRATION_H

#include <jansson.h>

/*
 * Adds each key that an older meta.json `object` lacks, with the value that was implicit in that
 * version.
 */
void migrate_metadata_json(json_t *object);

#endif
