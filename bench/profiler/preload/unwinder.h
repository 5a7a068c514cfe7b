/*
 * A caching stack unwinder. libgcc parses the unwind table once for each return address. Each later
 * step from that address is one table lookup, which is fast enough to unwind at every allocation.
 */
#ifndef PROFILER_PRELOAD_UNWINDER_H
#define PROFILER_PRELOAD_UNWINDER_H

#include "profiler/preload/runtime.h"

/* Marks a cache slot that is being written or was deleted. Valid return addresses are greater. */
constexpr int RESERVED_ADDRESS = 1;

/* The registers of a stack frame at the time of its call to the next inner frame. */
struct frame_registers {
    uintptr_t return_address, sp, bp;
};

/* Returns the caller's registers. Use it only in a function that the program calls directly. */
#define GET_CALLER_REGISTERS()                                                            \
    ((struct frame_registers){.return_address = (uintptr_t)__builtin_return_address(0),   \
                              .sp = (uintptr_t)((void **)__builtin_frame_address(0) + 2), \
                              .bp = *(uintptr_t *)__builtin_frame_address(0)})

/* The offsets for computing the caller's registers from the registers of a frame. */
struct unwind_step {
    uint32_t frame_words;    /* The offset from sp or bp to the caller's sp; 0 in the last frame. */
    uint16_t saved_bp_words; /* The saved bp's offset below the caller's sp; 0 if not saved. */
    bool is_bp_relative;     /* `frame_words` is relative to bp instead of sp. */
};

struct frame_info {
    uintptr_t return_address;
    uint32_t file_address, file_index; /* As in struct log_key. */
    struct unwind_step step;
};

/*
 * Returns the cached frame info for `return_address`. The pointer is valid until the calling thread
 * calls this function again.
 */
const struct frame_info *unwinder_get_frame_info(uintptr_t return_address);

/* Returns the ID of the `type` node for `info` under `parent_id`, or 0 if the log is full. */
uint32_t unwinder_intern_frame(uint32_t parent_id, const struct frame_info *info,
                               enum log_frame_type type);

/* Deletes the cached frame info of unloaded code. Returns whether any entry was deleted. */
bool unwinder_evict_unloaded_code(void);

struct unwind_cursor {
    struct frame_registers frame;
#ifndef __x86_64__
    uintptr_t return_addresses[LOG_MAX_STACK_DEPTH];
    size_t frame_count, frame_index;
#endif
};

#ifdef __x86_64__

/*
 * The part of the calling thread's stack that has been verified to be readable. If a program
 * switches stacks in assembly code, its unwind tables can lead past the end of a stack.
 */
extern THREAD_LOCAL struct readable_range {
    uintptr_t start, end;
} unwinder_readable_range;

/*
 * Extends or moves `unwinder_readable_range` to cover `start` to `end`. Returns false on failure.
 */
bool unwinder_extend_readable_range(uintptr_t start, uintptr_t end);

/* Positions `cursor` at the frame `caller`. */
static inline void unwinder_init_cursor(struct unwind_cursor *cursor, struct frame_registers caller)
{
    const struct readable_range range = unwinder_readable_range;
    cursor->frame = caller;
    if (!LIKELY(caller.sp - range.start < range.end - range.start))
        unwinder_extend_readable_range(caller.sp, caller.sp);
}

/* Returns the number of words from `frame->sp` upward that are verified to be readable. */
static inline size_t unwinder_count_readable_words(const struct frame_registers *frame)
{
    const struct readable_range range = unwinder_readable_range;
    return frame->sp - range.start < range.end - range.start
               ? (range.end - frame->sp) / sizeof(void *)
               : 0;
}

/* Moves `cursor` to the calling frame by applying `step`. Returns false at the end of the stack. */
static inline bool unwinder_advance_cursor(struct unwind_cursor *cursor, struct unwind_step step)
{
    struct frame_registers *frame = &cursor->frame;
    const uintptr_t *sp =
        (uintptr_t *)(step.is_bp_relative ? frame->bp : frame->sp) + step.frame_words;
    if ((uintptr_t)sp <= frame->sp)
        return false;
    if (!LIKELY((uintptr_t)sp <= unwinder_readable_range.end) &&
        !unwinder_extend_readable_range(frame->sp, (uintptr_t)sp))
        return false;
    *frame =
        (struct frame_registers){.return_address = sp[-1],
                                 .sp = (uintptr_t)sp,
                                 .bp = step.saved_bp_words ? sp[-step.saved_bp_words] : frame->bp};
    return frame->return_address > RESERVED_ADDRESS;
}
#else
/* On other architectures libgcc unwinds the whole stack every time, which is far slower. */
void unwinder_init_cursor(struct unwind_cursor *cursor, struct frame_registers caller);
bool unwinder_advance_cursor(struct unwind_cursor *cursor, struct unwind_step step);

static inline size_t unwinder_count_readable_words(const struct frame_registers *)
{
    return 0;
}
#endif

#endif
