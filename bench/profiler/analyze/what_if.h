/* What-if analysis: replays a call site's ops with a changed policy, and estimates the savings. */
#ifndef PROFILER_ANALYZE_WHAT_IF_H
#define PROFILER_ANALYZE_WHAT_IF_H

#include "profiler/analyze/op_reconstruction.h"
#include "results/profile.h"

/*
 * Simulates other growth factors, initial capacities and inline capacities, an exact reserve, and
 * the removal of a reserve that makes the growth quadratic. Appends to the `changes` of `call_site`
 * each change that affects the resize count or the unused capacity. The `ms`, `is_quadratic`,
 * `median_length` and `high_length` of `call_site` must be set.
 */
void what_if_simulate_changes(struct call_site *call_site,
                              const struct call_site_aggregate *aggregate,
                              const struct op_reconstruction *reconstruction);

#endif
