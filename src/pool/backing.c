#include "backing.h"

#include "../memory/mapped.h"
#include "chunks.h"
#include "large_list.h"

void grow_backing_trim_pool_(struct grow_pool *pool)
{
    grow_large_list_trim_memory_(pool, true);
    grow_chunks_trim_memory_(pool, true);
    pool->peak_live_bytes = 0;
}

/* Trims `pool` if pool_get_held_bytes() + `extra_bytes` exceeds 1.5 * `peak_live_bytes`. */
static void trim_excess_memory(struct grow_pool *pool, size_t extra_bytes)
{
    pool_update_peak_live_bytes(pool, extra_bytes);
    if (grow_add_saturating(pool_get_held_bytes(pool), extra_bytes) / 3 <=
        pool->peak_live_bytes / 2)
        return;
    grow_large_list_trim_memory_(pool, false);
    grow_chunks_trim_memory_(pool, false);
}

void *grow_backing_resize_allocation_(struct grow_pool *pool, size_t mmap_threshold,
                                      void *allocation, size_t bytes, size_t old_bytes,
                                      size_t preserved_bytes, size_t used_bytes)
{
    if (bytes > old_bytes)
        trim_excess_memory(pool, bytes - old_bytes);
    void *new_allocation = grow_mapped_resize_block_(mmap_threshold, allocation, bytes, old_bytes,
                                                     preserved_bytes, used_bytes);
    if (new_allocation)
        return new_allocation;
    grow_backing_trim_pool_(pool);
    return grow_mapped_resize_block_(mmap_threshold, allocation, bytes, old_bytes, preserved_bytes,
                                     used_bytes);
}
