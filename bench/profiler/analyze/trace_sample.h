/* Selects the arrays of a call site that its trace contains. */
#ifndef PROFILER_ANALYZE_TRACE_SAMPLE_H
#define PROFILER_ANALYZE_TRACE_SAMPLE_H

#include "profiler/analyze/op_reconstruction.h"

/* The approximate maximum number of rows in a trace. */
constexpr int MAX_TRACE_ROWS = 500000;

struct sampled_array {
    guint op_log_index;
    bool is_live_at_peak; /* If true, the trace has no free row for the array. */

    /* The trace writer's position in the op log. */
    guint written_op_count; /* Excludes the inherited ops. */
    /* The number of appends of the next op that are already written. */
    size_t written_append_count;
};

/*
 * Returns a new array of struct sampled_array, in a reproducible pseudorandom order. Selects each
 * array of `reconstruction` with the probability `sampling_rate`.
 */
GArray *select_trace_sample(const struct op_reconstruction *reconstruction, double sampling_rate);

#endif
