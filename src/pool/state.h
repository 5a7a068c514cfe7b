/*
 * The state of a pool. Small blocks are bump-allocated from chunks in SIZE_CLASS_COUNT size
 * classes, and are pushed onto the free list of their class when freed. Large blocks are allocated
 * individually.
 *
 * Chunks below CHUNK_MMAP_THRESHOLD and large blocks below MAX_HEAP_BLOCK_BYTES come from malloc.
 * libgrow has no global state, so only malloc can pass resident pages from one pool to the next.
 *
 * Each module of this directory depends only on modules below it:
 *   pool                the public API, and the allocation of small blocks
 *   large               the allocation of large blocks
 *   backing             obtains memory for both kinds, and trims the pool under memory pressure
 *   chunks, large_list  track, reuse and release the memory that the pool already has
 */
#ifndef GROW_POOL_STATE_H
#define GROW_POOL_STATE_H

#include <grow/small.h>

/* The size and the alignment of a small block are multiples of a granule. */
constexpr int GRANULE_BYTES = 16;
constexpr int MAX_SMALL_BYTES = 16 << 10;
constexpr int SIZE_CLASS_COUNT = 36;
/*
 * The length of `spare_bins`, which has one bin for each power of two from 16 KiB. The last bin
 * holds all sizes from 1 GiB.
 */
constexpr int SPARE_BIN_COUNT = 17;
static_assert(GRANULE_BYTES % alignof(max_align_t) == 0,
              "blocks must have the alignment of malloc");

struct pool_free_block {
    struct pool_free_block *next;
};

struct grow_pool {
    struct grow_pool_header_ header;
    size_t max_small_bytes; /* 0 if the pool does not allocate from chunks. */
    char *top, *end;        /* The remainder of the span that blocks are bump-allocated from. */
    size_t allocated_bytes, released_bytes; /* Cumulative totals for small blocks; they may wrap. */
    /*
     * Since the last coalescing, the `free_lists` below `hole_class_limit` may have holes between
     * live blocks.
     */
    size_t hole_class_limit;
    struct pool_free_block *free_lists[SIZE_CLASS_COUNT];

    struct pool_chunk *chunks;
    struct pool_chunk *unused_chunks; /* The tail of `chunks` whose chunks are entirely free. */
    struct pool_chunk *free_spans;    /* Free ranges larger than MAX_SMALL_BYTES. */
    /* Preallocated for coalescing; NULL if the stack buffer suffices. */
    struct pool_chunk **sort_buffer;
    size_t sort_buffer_capacity, chunk_count, chunk_bytes;
    size_t released_bytes_at_coalescing; /* `released_bytes` at the last coalescing or reset. */

    /* The large blocks that arrays use, and the freed ones (spares) that are cached for reuse. */
    struct pool_large_header *large_blocks, *spare_bins[SPARE_BIN_COUNT];
    size_t large_bytes;      /* The total size of large allocations, including spares. */
    size_t large_live_bytes; /* The part of `large_bytes` that the arrays' capacities require. */
    size_t spare_bytes, large_allocation_count;
    size_t reused_spare_bytes;   /* The size of the spares reused since slack was last released. */
    size_t trim_threshold_bytes; /* The last argument of grow_raise_trim_threshold_(). */
    bool has_new_spare;          /* A large block was freed since the last one was requested. */
    size_t peak_live_bytes;
};

struct pool_size_class {
    size_t index, bytes;
};

/*
 * Returns the smallest size class of at least `bytes`, which must be nonzero. The classes are the
 * multiples of GRANULE_BYTES up to 128 bytes, and then four sizes per doubling.
 */
GROW_INLINE struct pool_size_class get_size_class(size_t bytes)
{
    const unsigned last_granule = (unsigned)(bytes - 1) / GRANULE_BYTES;
    const unsigned shift = (31 ^ (unsigned)__builtin_clz(last_granule | 4)) - 2;
    const unsigned leading_bits = last_granule >> shift;
    return (struct pool_size_class){.index = leading_bits + 4 * shift,
                                    .bytes = (size_t)(leading_bits + 1) * GRANULE_BYTES << shift};
}

GROW_INLINE void pool_push_free_block(struct grow_pool *pool, void *block,
                                      struct pool_size_class size_class)
{
    ((struct pool_free_block *)block)->next = pool->free_lists[size_class.index];
    pool->free_lists[size_class.index] = block;
}

/* Returns the total size of the chunks and the large allocations of `pool`. */
GROW_INLINE size_t pool_get_held_bytes(const struct grow_pool *pool)
{
    return pool->chunk_bytes + pool->large_bytes;
}

/* Raises `peak_live_bytes` to the bytes that the arrays currently require, plus `extra_bytes`. */
GROW_INLINE void pool_update_peak_live_bytes(struct grow_pool *pool, size_t extra_bytes)
{
    const size_t live_bytes = pool->allocated_bytes - pool->released_bytes + pool->large_live_bytes;
    pool->peak_live_bytes =
        grow_max(pool->peak_live_bytes, grow_add_saturating(live_bytes, extra_bytes));
}

#endif
