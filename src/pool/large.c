#include "large.h"

#include "../memory/mapped.h"
#include "../memory/pages.h"
#include "backing.h"
#include "large_list.h"

/*
 * Cache coloring: successive blocks start at different offsets in a page. Otherwise arrays that
 * are accessed at the same index would map to the same cache sets.
 */
constexpr int COLOR_COUNT = 15;
constexpr int COLOR_BYTES = 256;

__attribute__((weak)) void __asan_poison_memory_region(const volatile void *, size_t); // NOLINT

/* Returns the size of the allocation for a block of `bytes`. A mapping is rounded up to pages. */
static size_t compute_allocation_size(const struct grow_pool *pool, size_t block_offset,
                                      size_t bytes)
{
    const size_t total_bytes = block_offset + bytes;
    const bool is_mapped = pool->max_small_bytes && total_bytes >= MAX_HEAP_BLOCK_BYTES;
    return is_mapped ? grow_round_up(total_bytes, grow_get_page_size_()) : total_bytes;
}

/*
 * Resizes the allocation of `old_header`, or creates one if `old_header` is NULL. Returns the new
 * header. On failure, returns NULL and leaves the old block unchanged.
 */
static struct pool_large_header *reallocate_large_block(struct grow_pool *pool,
                                                        struct pool_large_header *old_header,
                                                        size_t bytes, size_t preserved_bytes,
                                                        size_t used_bytes)
{
    struct pool_large_header header = {.block_offset = LARGE_HEADER_BYTES};
    if (old_header) {
        header = *old_header;
        unlink_large_block_header(
            old_header); /* Excludes the block from a trim during the resize. */
    } else if (pool->max_small_bytes) {
        header.block_offset += pool->large_allocation_count++ % COLOR_COUNT * COLOR_BYTES;
    }
    const size_t new_bytes = compute_allocation_size(pool, header.block_offset, bytes);
    char *allocation = grow_backing_resize_allocation_(
        pool, MAX_HEAP_BLOCK_BYTES, old_header ? get_large_block_allocation(old_header) : nullptr,
        new_bytes, header.bytes, header.block_offset + preserved_bytes, used_bytes);
    if (!allocation) {
        if (old_header)
            link_large_block_header(&pool->large_blocks, old_header);
        return nullptr;
    }
    pool->large_bytes += new_bytes - header.bytes;
    header.bytes = new_bytes;
    struct pool_large_header *new_header = get_large_block_header(allocation + header.block_offset);
    *new_header = header;
    link_large_block_header(&pool->large_blocks, new_header);
    if (__asan_poison_memory_region)
        __asan_poison_memory_region(new_header + 1, LARGE_HEADER_BYTES - sizeof *new_header);
    return new_header;
}

/*
 * Like reallocate_large_block() for a size increase, but copies `preserved_bytes` to a block from
 * `spare_bins` if one can hold `bytes`.
 */
static struct pool_large_header *expand_large_block(struct grow_pool *pool,
                                                    struct pool_large_header *old_header,
                                                    size_t bytes, size_t preserved_bytes,
                                                    size_t used_bytes)
{
    struct pool_large_header *spare = grow_large_list_reuse_spare_block_(pool, bytes);
    if (!spare)
        return reallocate_large_block(pool, old_header, bytes, preserved_bytes, used_bytes);
    if (old_header) {
        memcpy(get_large_block_data(spare), get_large_block_data(old_header), preserved_bytes);
        grow_large_list_add_spare_block_(pool, old_header);
    }
    return spare;
}

void *grow_large_resize_block_(struct grow_pool *pool, void *block, size_t bytes,
                               size_t preserved_bytes, size_t used_bytes)
{
    struct pool_large_header *header = block ? get_large_block_header(block) : nullptr;
    if (!header || header->block_offset + bytes > header->bytes)
        header = expand_large_block(pool, header, bytes, preserved_bytes, used_bytes);
    else if (compute_allocation_size(pool, header->block_offset, bytes) < header->live_bytes)
        header = reallocate_large_block(pool, header, bytes, preserved_bytes, used_bytes);
    if (!header)
        return nullptr;
    set_large_block_live_bytes(pool, header,
                               compute_allocation_size(pool, header->block_offset, bytes));
    pool_update_peak_live_bytes(pool, 0);
    return get_large_block_data(header);
}

void grow_large_release_block_(struct grow_pool *pool, void *block)
{
    grow_large_list_add_spare_block_(pool, get_large_block_header(block));
    pool->has_new_spare = true;
    if (!pool->max_small_bytes) /* A sanitizer needs the free() to detect a use after free. */
        grow_large_list_free_spare_blocks_(pool, false);
}
