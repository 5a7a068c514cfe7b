/* Links the successive blocks of each array, for malloc and for Python's allocator. */
#ifndef PROFILER_PRELOAD_BLOCK_TRACKING_H
#define PROFILER_PRELOAD_BLOCK_TRACKING_H

#include "profiler/preload/block_table.h"
#include "profiler/preload/log_tree.h"
#include "profiler/preload/resize_timing.h"
#include "profiler/preload/stack_trace.h"

enum allocation_kind {
    ALLOCATION_UNINITIALIZED,
    ALLOCATION_BY_REALLOC,  /* From realloc with a null pointer. */
    ALLOCATION_INITIALIZED, /* The contents are defined, and must not be overwritten. */
};

/* The operations that differ between the profiled allocators. */
struct block_allocator {
    /* These two functions call the underlying allocator, and record nothing. */
    void *(*reallocate)(const struct block_allocator *allocator, void *address, size_t bytes);
    void (*free)(const struct block_allocator *allocator, void *address);
    /* Returns the amount that the block of `bytes` at `address` adds to the heap size. */
    int64_t (*get_heap_bytes)(const void *address, size_t bytes);
    /* Returns the ID of the call stack from `caller`, which is about to reallocate `address`. */
    uint32_t (*capture_resize_stack)(const struct block_allocator *allocator, const void *address,
                                     const struct frame_registers *caller);
    /* Returns the ID of the call stack to which a copy of `old_block` to `new_block` belongs. */
    uint32_t (*get_copy_stack)(const struct block_info *old_block,
                               const struct block_info *new_block);
};

/*
 * True while the calling thread is inside Python's allocator. A block that it obtains from malloc
 * then counts toward the heap size, but malloc must not track it a second time.
 */
extern THREAD_LOCAL bool tracking_is_in_outer_allocator;

/*
 * Like start_resize_timer, but returns 0 if `sample` is skipped or its stack lacks
 * FRAME_GROWS_BY_COPY.
 */
static inline uint64_t start_copy_timer(struct stack_sample sample, size_t bytes)
{
    if (sample.is_skipped || !(tree_get_node(sample.stack_id)->frame_flags & FRAME_GROWS_BY_COPY))
        return 0;
    return start_resize_timer(bytes);
}

/*
 * Creates the struct block_info for the new block of `bytes` at `address`. `flags` is a mask of
 * enum block_flag. `start_ns` is the result of start_copy_timer, or 0.
 */
void tracking_add_block(void *address, size_t bytes, struct stack_sample sample,
                        enum allocation_kind kind, uint8_t flags, uint64_t start_ns);

/*
 * Sets FILE_REACHED_ADDRESS_LIMIT if RLIMIT_AS is finite. The profiler's mappings count toward that
 * limit, so they may have caused the allocation failure.
 */
[[gnu::cold]] void tracking_record_failed_allocation(void);

/*
 * Frees the block at `address`, whose shadow entry `entry` the caller has removed, and records
 * either its final usage or a growth by copy.
 */
void tracking_free_block(const struct block_allocator *allocator, void *address, uint32_t entry);

/*
 * Returns `entry` unless it is packed. For a packed entry, returns the ID of a new struct
 * block_info with `address` and `flags`, or 0 if there is no memory.
 */
uint32_t tracking_expand_entry(void *address, uint32_t entry, uint8_t flags);

/* Implements realloc for block `block_id`, whose shadow entry the caller has removed. */
void *tracking_reallocate_block(const struct block_allocator *allocator, void *address,
                                uint32_t block_id, size_t new_bytes,
                                const struct frame_registers *caller);

#endif
