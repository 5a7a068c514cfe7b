/* Formats the element shifts of a call site as trace rows. */
#ifndef PROFILER_ANALYZE_SHIFT_TRACE_H
#define PROFILER_ANALYZE_SHIFT_TRACE_H

#include "profiler/analyze/op_reconstruction.h"

/*
 * Returns the largest fraction of the shifts of `groups`, an array of struct shift_group, that fits
 * in a trace and that `compare` can time within its default budget; at most 1.
 */
double compute_max_shift_rate(const GArray *groups, size_t elem_size);

/*
 * Appends rows to `output` in which the array `array_id` makes `sampling_rate` times the shifts of
 * `groups`, at their mean lengths. Omits a group whose count is unknown. Returns the number of
 * resizes in a replay under `config`.
 */
uint64_t write_shift_rows(GString *output, const GArray *groups, size_t array_id,
                          const struct grow_array_config *config, double sampling_rate);

#endif
