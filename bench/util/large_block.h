/* Allocates memory for randomly accessed tables. Large blocks use huge pages. */
#ifndef UTIL_LARGE_BLOCK_H
#define UTIL_LARGE_BLOCK_H

#include <stddef.h>

/*
 * Grows `block` from `old_bytes` to `new_bytes`, zeroes the added bytes, and returns the new
 * address. `block` is NULL if `old_bytes` is 0. Exits the process if the allocation fails.
 */
void *large_block_grow(void *block, size_t new_bytes, size_t old_bytes);

/* Frees `block`. `bytes` must be the block's current size. */
void large_block_free(void *block, size_t bytes);

#endif
