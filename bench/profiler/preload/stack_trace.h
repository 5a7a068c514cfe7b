/*
 * Captures call stacks as paths in the log's tree. Frames are inserted one at a time, so that
 * unwinding can stop as soon as sampling skips the allocation.
 */
#ifndef PROFILER_PRELOAD_STACK_TRACE_H
#define PROFILER_PRELOAD_STACK_TRACE_H

#include "profiler/preload/unwinder.h"

/* The call stack of an allocation, and the sampling decision for it. */
struct stack_sample {
    uint32_t stack_id;    /* 0 if the log is full. */
    uint8_t sample_shift; /* The allocation represents 2^sample_shift allocations. */
    bool is_skipped;      /* Whether sampling omits this non-array allocation from the log. */
};

/* Returns the ID of the complete call stack from `caller`, or 0 if the log is full. */
uint32_t capture_complete_stack(const struct frame_registers *caller);

/*
 * Captures the call stack of an allocation of `bytes`, and decides whether to record it. The stack
 * is complete unless `may_stop_early` is true and the allocation is skipped.
 */
struct stack_sample stack_capture_allocation_sample(const struct frame_registers *caller,
                                                    size_t bytes, bool may_stop_early);

/*
 * Returns whether `stack_id` and `other_stack_id` have the same two innermost frames. Two frames
 * are compared because the innermost may be an allocation wrapper.
 */
bool stacks_share_innermost_frames(uint32_t stack_id, uint32_t other_stack_id);

/* Invalidates the unwinding caches if they refer to any unloaded code. Call it after dlclose. */
void stack_evict_unloaded_code(void);

#endif
