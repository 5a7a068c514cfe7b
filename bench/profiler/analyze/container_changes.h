/* Estimates the savings of the changes that replace a container or the way that it is built. */
#ifndef PROFILER_ANALYZE_CONTAINER_CHANGES_H
#define PROFILER_ANALYZE_CONTAINER_CHANGES_H

#include "profiler/analyze/aggregate.h"

/*
 * Appends CHANGE_DEQUE, CHANGE_JOIN and CHANGE_SHRINK_TO_FIT to the `changes` of `call_site` where
 * they apply. `deque_saved_ms` is as in struct shift_cost. All other fields must be set.
 */
void add_container_changes(struct call_site *call_site, const struct profile_log *profile_log,
                           const struct call_site_aggregate *aggregate, double deque_saved_ms);

#endif
