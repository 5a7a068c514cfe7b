/* The workloads that are read from a file: traces, histograms and capacity sequences. */
#ifndef WORKLOAD_FILE_WORKLOADS_H
#define WORKLOAD_FILE_WORKLOADS_H

#include "util/csv.h"
#include "workload/stream.h"

constexpr int MAX_LIVE_ARRAYS = 5000000;
constexpr int MAX_HISTOGRAM_ROWS = 5000000;

/* Patterns for `csv_format.synonyms`. */
#define OP_SYNONYMS "^operations?$"
#define CAPACITY_SYNONYMS "^cap$"

extern const struct csv_format trace_format, histogram_format, capacity_sequence_format;

/* These functions read `workload->input` and ignore `n`. */
workload_stream_func stream_trace, stream_histogram;

/* The workload kind of a capacity sequence. Only `verify` accepts it; it is never timed. */
extern const struct workload_kind capacity_sequence_kind;

/* Returns whether the first row of `input` belongs to a capacity sequence and not to a trace. */
bool is_capacity_sequence(struct input *input);

#endif
