/*
 * Captures call stacks that contain Python frames; see enum log_frame_type. Only the calling
 * thread's frames are read, so none of these functions needs the GIL.
 */
#ifndef PROFILER_PRELOAD_PYTHON_FRAMES_H
#define PROFILER_PRELOAD_PYTHON_FRAMES_H

#include "profiler/preload/python/interpreter.h"
#include "profiler/preload/unwinder.h"

/* Returns the calling thread's innermost frame, or NULL. `python` must be filled in. */
const struct python_frame *python_get_current_frame(void);

static inline bool python_is_running_frame(void)
{
    return python.code_bytes && python_get_current_frame();
}

/* The slow path of python_extend_native_stack. */
uint32_t python_append_current_frames(uint32_t stack_id);

/*
 * If the outermost frame of `stack_id` is in the interpreter, returns the ID of that stack followed
 * by the calling thread's Python frames. Otherwise returns `stack_id`.
 */
static inline uint32_t python_extend_native_stack(uint32_t stack_id)
{
    return LIKELY(!python.code_bytes) ? stack_id : python_append_current_frames(stack_id);
}

/* Returns the ID of the call stack from `caller` for an operation on `container`. */
uint32_t python_capture_stack(const struct frame_registers *caller,
                              enum python_container container);

/*
 * Like python_capture_stack, for the container whose buffer is at `address`, which may be NULL.
 * Uses `default_container` if no list, bytearray or array owns the buffer.
 */
uint32_t python_capture_buffer_stack(const struct frame_registers *caller, const void *address,
                                     enum python_container default_container);

/* Like python_capture_buffer_stack, but returns 0 if no container owns `address`. */
uint32_t python_capture_shift_stack(const struct frame_registers *caller, const void *address);

/* Returns the ID of `stack_id`, a result of python_capture_stack, with `container` as its type. */
uint32_t python_replace_container(uint32_t stack_id, enum python_container container);

/* Invalidates the cached frames. Call it before a code object is freed. */
void python_invalidate_frame_cache(void);

#endif
