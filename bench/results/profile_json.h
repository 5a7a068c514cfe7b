/* Converts struct profile to and from the "program" and "sites" keys of meta.json. */
#ifndef RESULTS_PROFILE_JSON_H
#define RESULTS_PROFILE_JSON_H

#include "results/profile.h"

#include <jansson.h>

void profile_write_json(const struct profile *profile, json_t *object);

/*
 * Parses `object` into `profile`. Returns false if a key is missing or has the wrong type. The
 * caller clears `profile` in either case.
 */
bool profile_read_json(struct profile *profile, const json_t *object);

#endif
