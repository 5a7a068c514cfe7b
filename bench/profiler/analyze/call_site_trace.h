/* Formats the reconstructed ops of a call site as a trace file. */
#ifndef PROFILER_ANALYZE_CALL_SITE_TRACE_H
#define PROFILER_ANALYZE_CALL_SITE_TRACE_H

#include "profiler/analyze/op_reconstruction.h"
#include "results/profile.h"

struct written_trace {
    uint64_t resize_count; /* The number of resizes in a replay under the inferred policy. */
    bool is_sample;        /* Whether sampling or MAX_TRACE_ROWS omits any array or shift. */
};

/*
 * Appends the trace of `call_site` to `output`. The trace's header includes the `cpu_ms` and
 * `peak_heap_bytes` of `profile`.
 */
struct written_trace write_call_site_trace(GString *output,
                                           const struct call_site_aggregate *call_site,
                                           const struct op_reconstruction *reconstruction,
                                           const struct profile *profile);

#endif
