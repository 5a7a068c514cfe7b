/*
 * Obtains the backing memory of chunks and large blocks, and trims the pool under memory pressure.
 */
#ifndef GROW_POOL_BACKING_H
#define GROW_POOL_BACKING_H

#include "state.h"

/*
 * Like grow_mapped_resize_block_(), but first trims `pool` if the allocation would raise its total
 * size above 1.5 times `peak_live_bytes`. If the allocation fails, trims `pool` fully and retries
 * once.
 */
void *grow_backing_resize_allocation_(struct grow_pool *pool, size_t mmap_threshold,
                                      void *allocation, size_t bytes, size_t old_bytes,
                                      size_t preserved_bytes, size_t used_bytes);

/* Releases all whole pages of `pool` that no array uses, and resets `peak_live_bytes`. */
void grow_backing_trim_pool_(struct grow_pool *pool);

#endif
