/*
 * The lists of a pool's large blocks. A freed block is cached as a spare, and a later array reuses
 * the whole of it, so that the array grows without copies or page faults. The part of a block
 * beyond the array's capacity is its slack.
 *
 * Reusing a whole block assumes that the array will soon grow or be freed. If the total slack
 * exceeds a quarter of `spare_bytes`, the spares are freed instead, so that malloc can split them.
 */
#ifndef GROW_POOL_LARGE_LIST_H
#define GROW_POOL_LARGE_LIST_H

#include "state.h"

/* The offset in bytes from a block's header to the block. */
constexpr int LARGE_HEADER_BYTES = 64;

struct pool_large_header {
    struct pool_large_header *next;
    struct pool_large_header **link; /* The pointer that points to this header. */
    size_t block_offset; /* The distance from the start of the allocation to the block. */
    size_t bytes;        /* The size of the allocation. */
    size_t live_bytes;   /* The part of `bytes` that the array's capacity requires. */
};

static inline struct pool_large_header *get_large_block_header(void *block)
{
    return (struct pool_large_header *)(void *)((char *)block - LARGE_HEADER_BYTES);
}

static inline void *get_large_block_data(struct pool_large_header *header)
{
    return (char *)header + LARGE_HEADER_BYTES;
}

static inline char *get_large_block_allocation(struct pool_large_header *header)
{
    return (char *)header + LARGE_HEADER_BYTES - header->block_offset;
}

/* Inserts `header` at the front of `list`. */
static inline void link_large_block_header(struct pool_large_header **list,
                                           struct pool_large_header *header)
{
    header->link = list;
    header->next = *list;
    if (header->next)
        header->next->link = &header->next;
    *list = header;
}

static inline void unlink_large_block_header(struct pool_large_header *header)
{
    *header->link = header->next;
    if (header->next)
        header->next->link = header->link;
}

/* Sets `header->live_bytes`, and updates `pool->large_live_bytes`. */
static inline void set_large_block_live_bytes(struct grow_pool *pool,
                                              struct pool_large_header *header, size_t live_bytes)
{
    pool->large_live_bytes += live_bytes - header->live_bytes;
    header->live_bytes = live_bytes;
}

/* Moves `header` from `large_blocks` to the entry of `spare_bins` for `header->bytes`. */
void grow_large_list_add_spare_block_(struct grow_pool *pool, struct pool_large_header *header);

/*
 * Moves a spare block that can hold `bytes` from the largest eligible bin of `pool->spare_bins` to
 * `pool->large_blocks`, and returns its header. Returns NULL if there is none.
 */
struct pool_large_header *grow_large_list_reuse_spare_block_(struct grow_pool *pool, size_t bytes);

/*
 * Frees every block in `spare_bins`. If `discards_pages` is true, releases their pages to the
 * kernel.
 */
void grow_large_list_free_spare_blocks_(struct grow_pool *pool, bool discards_pages);

/*
 * Frees the blocks in `spare_bins`, and releases the slack of `large_blocks`. If `is_full_trim` is
 * false, skips either step unless it recovers at least `large_bytes` / 4.
 */
void grow_large_list_trim_memory_(struct grow_pool *pool, bool is_full_trim);

/*
 * Like grow_large_list_free_spare_blocks_(), but first frees every block in `pool->large_blocks`.
 */
void grow_large_list_free_all_blocks_(struct grow_pool *pool, bool discards_pages);

#endif
