/* Measures the size and speed of a shift loop's passes with hardware breakpoints. */
#ifndef PROFILER_SAMPLER_BURST_H
#define PROFILER_SAMPLER_BURST_H

#include "profiler/sampler/estimate.h"
#include "profiler/sampler/fingerprint.h"
#include "profiler/sampler/recognition.h"

/* What the bursts of one loop in one thread pass on to the next. Initially zero. */
struct burst_history {
    uint64_t breakpoint; /* An instruction that every iteration executes; 0 if none is known. */
    size_t stride;       /* The bytes that one iteration moves; 0 if unknown. */
    struct fingerprint fingerprint;
};

/*
 * Runs `tracee`, which is stopped at `snapshot` in the loop `match`, through the next few passes.
 * Fills in the zeroed `burst`, except for its `loop_ns`, and updates `history`.
 */
void burst_trace_passes(struct burst *burst, struct burst_history *history, struct tracee *tracee,
                        const struct stack_snapshot *snapshot, const struct loop_match *match);

#endif
