/* Attributes element shifts to call sites. */
#ifndef PROFILER_ANALYZE_SHIFT_SITES_H
#define PROFILER_ANALYZE_SHIFT_SITES_H

#include "profiler/analyze/aggregate.h"

/*
 * Adds the shifts of `profile_log` and `shift_loops`, an array of struct shift_loop, to the
 * elements of `call_sites` that have the same user frames and container. Appends a struct
 * call_site_aggregate for the shifts that match no element.
 */
void add_shift_sites(GPtrArray *call_sites, const struct profile_log *profile_log,
                     const GArray *shift_loops, struct symbolizer *symbolizer);

#endif
