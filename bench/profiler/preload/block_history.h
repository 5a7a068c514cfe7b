/*
 * Records the allocation, resizes and deallocation of a block in the log, as call site totals and
 * history nodes.
 */
#ifndef PROFILER_PRELOAD_BLOCK_HISTORY_H
#define PROFILER_PRELOAD_BLOCK_HISTORY_H

#include "profiler/preload/fill_pattern.h"

/*
 * Adds `block` to the `block_count` of its allocation site, and sets `block->call_site_id`. The
 * caller must have set `requested_bytes`, `node_id` and `sample_shift`.
 */
void history_record_allocation(struct block_info *block);

/* Returns whether this process has attributed `block` to a resize site. */
static inline bool history_has_resize_site(const struct block_info *block)
{
    return block->flags & BLOCK_IS_ARRAY && block->fork_generation == runtime.fork_generation;
}

/*
 * Returns the stack ID of the resize site of `block` if BLOCK_IS_ARRAY is set. Otherwise, returns
 * the stack ID of its allocation site.
 */
uint32_t history_get_stack_id(const struct block_info *block);

/* Attributes `block` to the resize site at `stack_id`, and starts its history. */
void history_attach_resize_site(struct block_info *block, uint32_t stack_id);

/*
 * Returns whether a resize of `block` to `new_bytes` extends a run: a sequence of small growths,
 * after MIN_HISTORY_LENGTH_FOR_RUNS steps, that is stored as one node. The caller need not measure
 * the block's used length for such a resize.
 */
bool history_extends_growth_run(const struct block_info *block, size_t new_bytes);

/*
 * Records a resize of the array `block`, whose old contents `usage` describes, and sets its
 * `requested_bytes` to `new_bytes`. Does not update its `address`.
 */
void history_record_resize(struct block_info *block, struct block_usage usage, size_t new_bytes,
                           const char *new_address);

/*
 * Recomputes the `stride_bytes` of the resize site of `block` if `usage.used_bytes` is at least
 * MIN_SAMPLE_BYTES plus MIN_SAMPLE_RATIO times `stride_sample_bytes`. `other_block_bytes` is the
 * array's size before or after the resize.
 */
void history_update_stride(const struct block_info *block, struct block_usage usage,
                           size_t other_block_bytes);

/* Records the final `usage` of `block`. Ignores a block that was inherited through fork. */
void history_record_final_usage(struct block_info *block, struct block_usage usage);

#endif
