/* The chunks that small blocks are allocated from, and the coalescing of adjacent free blocks. */
#ifndef GROW_POOL_CHUNKS_H
#define GROW_POOL_CHUNKS_H

#include "state.h"

/*
 * Chunks below CHUNK_MMAP_THRESHOLD bytes are allocated with malloc, because they could not use
 * huge pages.
 */
constexpr int CHUNK_MMAP_THRESHOLD = 2 << 20;

/* Returns the size in bytes of the next chunk, whose first block has `block_bytes`. */
size_t grow_chunks_compute_next_size_(const struct grow_pool *pool, size_t block_bytes);

/*
 * Makes `memory`, an allocation of `bytes`, a chunk of `pool`, and points `top` and `end` at it.
 * Returns false if `pool->sort_buffer` cannot grow; the caller then still owns `memory`.
 */
bool grow_chunks_add_chunk_(struct grow_pool *pool, void *memory, size_t bytes);

/*
 * Points `top` and `end` at a free span of at least `bytes` in an existing chunk, coalescing free
 * blocks if should_coalesce_free_blocks() is true. Returns false if there is no such span.
 */
bool grow_chunks_reuse_free_span_(struct grow_pool *pool, size_t bytes);

/*
 * Returns a block of `size_class` split from the smallest hole (a free block between live blocks)
 * of at least `size_class.bytes`, or NULL if there is none. Filling holes first keeps long-lived
 * small blocks from fragmenting the spans that larger ones need.
 */
void *grow_chunks_split_free_block_(struct grow_pool *pool, struct pool_size_class size_class);

/*
 * Empties the free lists of `pool` and restarts allocation at the first chunk. `pool` must have no
 * live small block.
 */
void grow_chunks_reset_allocator_(struct grow_pool *pool);

/*
 * Frees `unused_chunks`, after coalescing if should_coalesce_free_blocks() is true. With
 * `is_full_trim`, always coalesces, and also discards the pages of free spans.
 */
void grow_chunks_trim_memory_(struct grow_pool *pool, bool is_full_trim);

/* Frees all chunks. If `discards_pages` is true, releases their pages to the kernel. */
void grow_chunks_free_all_(struct grow_pool *pool, bool discards_pages);

#endif
