/* Converts a profile log to call sites with inferred policies, traces and what-if results. */
#ifndef PROFILER_ANALYZE_ANALYZE_H
#define PROFILER_ANALYZE_ANALYZE_H

#include "profiler/reader.h"
#include "results/profile.h"

/*
 * Stores the trace `contents`, which it may modify, under the relative path `name`. Returns whether
 * the trace was stored.
 */
typedef bool store_trace_func(const char *name, GString *contents, void *user_data);

/*
 * Sets the `call_sites` of `profile`, whose program totals must already be set. Calls `store_trace`
 * once for each call site that needs a trace. `shift_loops` is an array of struct shift_loop.
 */
void analyze_profile_log(const struct profile_log *profile_log, const GArray *shift_loops,
                         struct profile *profile, store_trace_func *store_trace, void *user_data);

#endif
