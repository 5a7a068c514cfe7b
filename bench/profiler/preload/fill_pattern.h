/*
 * Measures how much of a block the program has written. New capacity is filled with a pattern, and
 * a later backward scan finds the last byte that differs from the pattern.
 */
#ifndef PROFILER_PRELOAD_FILL_PATTERN_H
#define PROFILER_PRELOAD_FILL_PATTERN_H

#include "profiler/preload/block_table.h"

struct block_usage {
    size_t used_bytes;    /* The length up to the last written byte. */
    uint16_t slack_bytes; /* As in struct log_key. */
    uint8_t flags;        /* A mask of enum log_key_flag. */
};

/*
 * Writes the fill pattern to `block`, from `start_offset` to its usable size. The bytes before
 * `start_offset` hold the program's data. Fills only a prefix if the `debt_bytes` for `stack_id`
 * exceeds FILL_BUDGET_BYTES.
 */
void fill_new_capacity(struct block_info *block, size_t start_offset, uint32_t stack_id);

/*
 * Scans `block` for its used length. If `block` was not filled or cannot be read safely, returns
 * its full size with KEY_UNMEASURED.
 */
struct block_usage fill_pattern_measure_usage(const struct block_info *block);

/*
 * Like fill_pattern_measure_usage, for a `block` that is being freed or resized. Also updates the
 * block's struct log_fill_budget.
 */
struct block_usage fill_pattern_measure_final_usage(const struct block_info *block);

#endif
