/* Converts struct run_metadata to and from the keys of meta.json. */
#ifndef RESULTS_METADATA_JSON_H
#define RESULTS_METADATA_JSON_H

#include "results/metadata.h"

#include <jansson.h>

/* Adds to `object` the keys of `metadata` that apply to the run's kind. */
void metadata_write_json(const struct run_metadata *metadata, json_t *object);

/*
 * Fills a newly initialized `metadata` from `object`. A missing or mistyped key leaves its field's
 * default.
 */
void metadata_read_json(struct run_metadata *metadata, json_t *object);

#endif
