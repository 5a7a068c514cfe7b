/* Computes a call site's length distribution and unused capacity from its array histories. */
#ifndef PROFILER_ANALYZE_HISTORY_STATISTICS_H
#define PROFILER_ANALYZE_HISTORY_STATISTICS_H

#include "profiler/analyze/infer.h"
#include "results/profile.h"

/*
 * Sets `median_length`, `high_length`, `longest_length`, `wasted_bytes`, `peak_wasted_bytes`,
 * `unfinished_arrays` and `is_quadratic` in `call_site`, from the histories of `aggregate`.
 */
void compute_history_statistics(struct call_site *call_site, const struct profile_log *profile_log,
                                const struct call_site_aggregate *aggregate,
                                const struct inferred_policy *policy);

#endif
