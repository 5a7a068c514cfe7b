/* Interposes memmove. A call whose source and destination overlap is an element shift. */
#undef _FORTIFY_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include "profiler/preload/block_table.h"
#include "profiler/preload/process.h"
#include "profiler/preload/python/frames.h"
#include "profiler/preload/shifts.h"
#include "profiler/preload/stack_trace.h"

/* Returns whether `destination` and `source` differ, and their ranges of `bytes` overlap. */
static inline bool is_overlapping_move(const void *destination, const void *source, size_t bytes)
{
    const uintptr_t difference = (uintptr_t)destination - (uintptr_t)source;
    return MIN(difference, -difference) < bytes && difference;
}

/* Implements a memmove for which is_overlapping_move is true. */
[[gnu::noinline]] static void shift_elements(void *destination, const void *source, size_t bytes,
                                             const struct frame_registers *caller)
{
    /* Limits the search for the block's start, so that it costs less than the shift itself. */
    constexpr int MAX_OFFSET_TO_SIZE_RATIO = 4;
    if (!process_is_profiling_active || shift_is_in_progress) {
        REAL(memmove)(destination, source, bytes);
        return;
    }
    runtime_set_activity(ACTIVITY_PROFILER);
    const uintptr_t low = MIN((uintptr_t)destination, (uintptr_t)source);
    const uintptr_t high = MAX((uintptr_t)destination, (uintptr_t)source);
    struct element_shift shift = {.is_insert = (uintptr_t)destination == high,
                                  .shifted_bytes = bytes,
                                  .distance_bytes = high - low,
                                  .offset_bytes = UNKNOWN_OFFSET,
                                  .address = (const void *)low};
    const bool is_in_python = python_is_running_frame();
    if (is_in_python)
        shift.stack_id = python_capture_shift_stack(caller, shift.address);
    /* The interpreter also moves data that belongs to no container, as it does while it sorts. */
    if (!shift.stack_id && is_in_python && python_is_interpreter_code(caller->return_address)) {
        runtime_set_activity(ACTIVITY_PROGRAM);
        REAL(memmove)(destination, source, bytes);
        return;
    }
    if (!shift.stack_id)
        shift.stack_id = capture_complete_stack(caller);
    block_table_find_offset(shift.address, MAX_OFFSET_TO_SIZE_RATIO * bytes, &shift.offset_bytes);
    const struct shift_timer timer = shift_start(&shift);
    REAL(memmove)(destination, source, bytes);
    shift_finish(&shift, timer);
}

EXPORTED void *memmove(void *destination, const void *source, size_t bytes)
{
    if (LIKELY(!is_overlapping_move(destination, source, bytes)))
        return REAL(memmove)(destination, source, bytes);
    shift_elements(destination, source, bytes, &GET_CALLER_REGISTERS());
    return destination;
}

/* The form that _FORTIFY_SOURCE calls. The real function aborts if `bytes` is too large. */
EXPORTED void *__memmove_chk(void *destination, const void *source, size_t bytes,
                             size_t capacity_bytes)
{
    if (LIKELY(!is_overlapping_move(destination, source, bytes)) || bytes > capacity_bytes)
        return REAL(__memmove_chk)(destination, source, bytes, capacity_bytes);
    shift_elements(destination, source, bytes, &GET_CALLER_REGISTERS());
    return destination;
}
