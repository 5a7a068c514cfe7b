/* The "skipped", "failed" and "incomplete" arrays of meta.json. */
#ifndef RESULTS_CASE_STATUS_JSON_H
#define RESULTS_CASE_STATUS_JSON_H

#include "results/run.h"

#include <jansson.h>

void case_statuses_write_json(const struct run *run, json_t *object);

/*
 * Applies each status entry of `object` to its case result in `run`, and creates missing results.
 * Returns false if an entry is malformed.
 */
bool case_statuses_read_json(struct run *run, const json_t *object);

#endif
