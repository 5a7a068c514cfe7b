/* Estimates the element size of an array from the autocorrelation of its bytes. */
#ifndef PROFILER_PRELOAD_STRIDE_H
#define PROFILER_PRELOAD_STRIDE_H

#include "profiler/preload/block_table.h"

/*
 * Returns the lag in bytes with the highest autocorrelation in the first `used_bytes` of `block`.
 * Returns 0 if every lag has at least 70% mismatched bytes, or if the contents may be repeated
 * text. The result divides both the size of `block` and `other_block_bytes`, the size of another
 * block of the same array.
 */
size_t estimate_stride(const struct block_info *block, size_t used_bytes, size_t other_block_bytes);

#endif
