/* Allocates, resizes and releases the blocks that are too large for a pool's size classes. */
#ifndef GROW_POOL_LARGE_H
#define GROW_POOL_LARGE_H

#include "state.h"

/* Has the contract of `resize` in struct grow_memory. `block` is NULL or a large block. */
void *grow_large_resize_block_(struct grow_pool *pool, void *block, size_t bytes,
                               size_t preserved_bytes, size_t used_bytes);

/* Adds `block` to the `spare_bins` cache of `pool`. Under a sanitizer, frees `block` instead. */
void grow_large_release_block_(struct grow_pool *pool, void *block);

#endif
