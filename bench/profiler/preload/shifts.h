/* Records element shifts in the log, as the totals of SHIFT_GROUP nodes. */
#ifndef PROFILER_PRELOAD_SHIFTS_H
#define PROFILER_PRELOAD_SHIFTS_H

#include "profiler/preload/runtime.h"

constexpr size_t UNKNOWN_OFFSET = SIZE_MAX;

struct element_shift {
    uint32_t stack_id;
    bool is_insert;
    size_t shifted_bytes, distance_bytes;
    size_t offset_bytes; /* The size of the elements before the shift, or UNKNOWN_OFFSET. */
    const void *address; /* The lowest address that the shift accesses; used with UNKNOWN_OFFSET. */
};

/* A shift in progress. */
struct shift_timer {
    struct log_shift_totals *totals; /* NULL if the log is full. */
    uint64_t start_ns;               /* 0 if the shift is not timed. */
};

/* Counts `shift`, which the caller is about to make, and sets ACTIVITY_PROGRAM. */
struct shift_timer shift_start(const struct element_shift *shift);

/* Records the time of `shift`, for which shift_start returned `timer`. */
void shift_finish(const struct element_shift *shift, struct shift_timer timer);

/* True while a caller that has counted a shift runs it, so that memmove does not count it again. */
extern THREAD_LOCAL bool shift_is_in_progress;

#endif
