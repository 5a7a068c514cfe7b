#include "large_list.h"

#include "../memory/mapped.h"

/*
 * The maximum distance from a request's bin to the bin of the spare block that it reuses. The block
 * is therefore less than 128 times the requested size.
 */
constexpr int MAX_BIN_DISTANCE = 6;

static void free_large_block(struct grow_pool *pool, struct pool_large_header *header,
                             bool discards_pages)
{
    pool->large_bytes -= header->bytes;
    char *allocation = get_large_block_allocation(header);
    if (discards_pages)
        grow_mapped_purge_block_(MAX_HEAP_BLOCK_BYTES, allocation, header->bytes);
    else
        grow_mapped_release_block_(MAX_HEAP_BLOCK_BYTES, allocation, header->bytes);
}

/* Frees every block in `list`. Inlined, because most of the lists that it visits are empty. */
GROW_INLINE void free_large_block_list(struct grow_pool *pool, struct pool_large_header **list,
                                       bool discards_pages)
{
    while (*list) {
        struct pool_large_header *header = *list;
        *list = header->next;
        free_large_block(pool, header, discards_pages);
    }
}

void grow_large_list_free_spare_blocks_(struct grow_pool *pool, bool discards_pages)
{
    for (size_t bin = 0; pool->spare_bytes && bin < SPARE_BIN_COUNT; bin++)
        free_large_block_list(pool, &pool->spare_bins[bin], discards_pages);
    pool->spare_bytes = 0;
}

/*
 * Frees the blocks in `pool->spare_bins` before an allocation, and raises malloc's trim threshold
 * so that their pages stay resident for reuse.
 */
static void release_spare_blocks_to_malloc(struct grow_pool *pool)
{
    const size_t spare_bytes = pool->spare_bytes;
    grow_large_list_free_spare_blocks_(pool, false);
    if (spare_bytes > pool->trim_threshold_bytes / 2) {
        pool->trim_threshold_bytes = grow_mul_saturating(spare_bytes, 3);
        grow_raise_trim_threshold_(pool->trim_threshold_bytes);
    }
}

/*
 * Returns the total slack of `pool->large_blocks`: the allocated bytes beyond the arrays'
 * capacities.
 */
static size_t get_slack_bytes(const struct grow_pool *pool)
{
    return pool->large_bytes - pool->spare_bytes - pool->large_live_bytes;
}

static size_t compute_spare_bin_index(size_t bytes)
{
    return grow_min(63 - (size_t)__builtin_clzll(bytes / MAX_SMALL_BYTES | 1), SPARE_BIN_COUNT - 1);
}

void grow_large_list_add_spare_block_(struct grow_pool *pool, struct pool_large_header *header)
{
    unlink_large_block_header(header);
    set_large_block_live_bytes(pool, header, 0);
    pool->spare_bytes += header->bytes;
    link_large_block_header(&pool->spare_bins[compute_spare_bin_index(header->bytes)], header);
}

struct pool_large_header *grow_large_list_reuse_spare_block_(struct grow_pool *pool, size_t bytes)
{
    /*
     * If `has_new_spare` is set and get_slack_bytes() exceeds `spare_bytes` / 4, frees the spare
     * blocks, because reusing them would add more slack. Slack that remains unused after another
     * array was freed is unlikely to be used later.
     */
    if (pool->has_new_spare && get_slack_bytes(pool) > pool->spare_bytes / 4)
        release_spare_blocks_to_malloc(pool);
    pool->has_new_spare = false;

    const size_t min_bin = compute_spare_bin_index(bytes);
    for (size_t bin = grow_min(min_bin + MAX_BIN_DISTANCE + 1, SPARE_BIN_COUNT); bin-- > min_bin;) {
        struct pool_large_header *spare = pool->spare_bins[bin];
        if (spare && spare->block_offset + bytes <= spare->bytes) {
            unlink_large_block_header(spare);
            link_large_block_header(&pool->large_blocks, spare);
            pool->spare_bytes -= spare->bytes;
            pool->reused_spare_bytes = grow_add_saturating(pool->reused_spare_bytes, spare->bytes);
            return spare;
        }
    }
    return nullptr;
}

/*
 * Releases the pages of all slack in `pool` to the kernel. Only a mapping also releases its address
 * space.
 */
static void release_slack_pages(struct grow_pool *pool)
{
    pool->reused_spare_bytes = 0;
    for (struct pool_large_header *header = pool->large_blocks; header; header = header->next) {
        const size_t new_bytes =
            grow_mapped_truncate_block_(MAX_HEAP_BLOCK_BYTES, get_large_block_allocation(header),
                                        header->live_bytes, header->bytes);
        pool->large_bytes -= header->bytes - new_bytes;
        header->bytes = new_bytes;
    }
}

void grow_large_list_trim_memory_(struct grow_pool *pool, bool is_full_trim)
{
    if (is_full_trim)
        grow_large_list_free_spare_blocks_(pool, true);
    else if (pool->spare_bytes > pool->large_bytes / 4)
        release_spare_blocks_to_malloc(pool);
    /*
     * release_slack_pages() visits every block and causes later page faults, so a partial trim
     * calls it only to recover at least max(`large_bytes` / 4, MAX_HEAP_BLOCK_BYTES).
     */
    if (is_full_trim || grow_min(pool->reused_spare_bytes, get_slack_bytes(pool)) >=
                            grow_max(pool->large_bytes / 4, MAX_HEAP_BLOCK_BYTES))
        release_slack_pages(pool);
}

void grow_large_list_free_all_blocks_(struct grow_pool *pool, bool discards_pages)
{
    free_large_block_list(pool, &pool->large_blocks, discards_pages);
    grow_large_list_free_spare_blocks_(pool, discards_pages);
}
