/*
 * A resize method is the table of functions through which an array allocates, frees and shifts
 * its elements. An array starts with the resize method of its policy. To use another, set the
 * array's `memory` field before the first allocation; the table must outlive the array.
 *
 * libgrow has no global or thread-local state. A resize method that needs state, such as an
 * arena or a block cache, stores it in a caller-owned object that `context` points to.
 */
#ifndef GROW_MEMORY_H
#define GROW_MEMORY_H

#include <grow/policy.h>

#ifdef __cplusplus
extern "C" {
#endif

struct grow_memory {
    /*
     * Returns a block of `bytes` (nonzero) whose first `preserved_bytes` equal those of `block`.
     * `block` is NULL when `old_bytes` is 0. On failure, returns NULL and leaves `block` unchanged.
     * `used_bytes` is a hint: the number of bytes that will hold elements after the op.
     */
    void *(*resize)(void *context, void *block, size_t bytes, size_t old_bytes,
                    size_t preserved_bytes, size_t used_bytes);
    void (*release)(void *context, void *block, size_t bytes);

    /* Moves elements within a block. If NULL, the array calls memmove. */
    void (*shift)(void *context, void *destination, const void *source, size_t bytes);

    /*
     * Returns the usable size of `block`, which was allocated with `bytes`. Arrays never call this
     * function, so a custom resize method may leave it NULL.
     */
    size_t (*usable)(void *context, void *block, size_t bytes);

    void *context;
};

/*
 * The built-in resize methods, indexed by enum grow_move. None caches a released block.
 *   realloc  the C library's realloc
 *   copy     allocate, copy, free
 *   remap    realloc below 128 KiB; from that size, a mapping that is resized with mremap
 *   tiered   copy up to 1 KiB, realloc below 32 MiB, and a mapping from that size
 * A mapping requests huge pages once its elements fill eight huge pages. The methods fall back
 * to the heap when mmap fails, and under a sanitizer.
 */
extern const struct grow_memory *const grow_memories[GROW_MOVE_COUNT];

#ifdef __cplusplus
}
#endif
#endif
