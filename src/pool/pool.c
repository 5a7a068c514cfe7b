/*
 * Implements <grow/pool.h>, and dispatches each request to the small or the large block allocator.
 */
#include "pool.h"

#include "../memory/mapped.h"
#include "backing.h"
#include "large.h"
#include "large_list.h"

#include <stdlib.h>

/* Allocates a chunk for a block of `block_bytes`. On failure, trims `pool` and returns false. */
static bool allocate_chunk(struct grow_pool *pool, size_t block_bytes)
{
    const size_t bytes = grow_chunks_compute_next_size_(pool, block_bytes);
    void *memory = grow_backing_resize_allocation_(pool, CHUNK_MMAP_THRESHOLD, nullptr, bytes, 0, 0,
                                                   pool->chunk_bytes);
    if (!memory)
        return false;
    if (grow_chunks_add_chunk_(pool, memory, bytes))
        return true;
    grow_mapped_release_block_(CHUNK_MMAP_THRESHOLD, memory, bytes);
    grow_backing_trim_pool_(pool);
    return false;
}

bool grow_pool_refill_span_(struct grow_pool *pool, size_t bytes)
{
    if (pool->chunks && grow_chunks_reuse_free_span_(pool, bytes))
        return true;
    if (allocate_chunk(pool, bytes))
        return true;
    /*
     * The failed allocate_chunk() trimmed `pool` and coalesced its free blocks, which may have
     * produced a free span of at least `bytes`.
     */
    return grow_chunks_reuse_free_span_(pool, bytes);
}

static void release_block(void *context, void *block, size_t bytes)
{
    struct grow_pool *pool = context;
    if (bytes <= pool->max_small_bytes)
        pool_release_small_block(pool, block, get_size_class(bytes));
    else
        grow_large_release_block_(pool, block);
}

void *grow_pool_resize_block_(void *context, void *block, size_t bytes, size_t old_bytes,
                              size_t preserved_bytes, size_t used_bytes)
{
    struct grow_pool *pool = context;
    const bool is_small = bytes <= pool->max_small_bytes;
    const bool was_small = block ? old_bytes <= pool->max_small_bytes : is_small;
    if (is_small == was_small)
        return is_small ? pool_resize_small_block(pool, block, bytes, old_bytes, preserved_bytes)
                        : grow_large_resize_block_(pool, block, bytes, preserved_bytes, used_bytes);
    void *new_block = grow_pool_resize_block_(pool, nullptr, bytes, 0, 0, used_bytes);
    if (new_block) {
        memcpy(new_block, block, preserved_bytes);
        release_block(pool, block, old_bytes);
    }
    return new_block;
}

struct grow_pool *grow_pool_new_on(const struct grow_policy *policy,
                                   const struct grow_memory *memory)
{
    struct grow_pool *pool = policy && memory ? malloc(sizeof *pool) : nullptr;
    /* Prevents GCC from replacing malloc with calloc, which bypasses glibc's thread cache. */
    __asm__("" : "+r"(pool));
    if (pool)
        *pool = (struct grow_pool){.header = {.policy = policy, .memory = *memory}};
    return pool;
}

struct grow_pool *grow_pool_new(const struct grow_policy *policy)
{
    const struct grow_memory memory = {.resize = grow_pool_resize_block_, .release = release_block};
    struct grow_pool *pool = grow_pool_new_on(policy, &memory);
    if (pool) {
        pool->header.memory.context = pool;
        pool->max_small_bytes = grow_is_sanitized_() ? 0 : MAX_SMALL_BYTES;
    }
    return pool;
}

void grow_pool_free(struct grow_pool *pool)
{
    if (!pool)
        return;
    /*
     * The pages stay resident for the next pool unless `held_bytes` exceeds 2 *
     * MAX_HEAP_BLOCK_BYTES, which is glibc's maximum trim threshold.
     */
    const size_t held_bytes = pool_get_held_bytes(pool);
    const bool discards_pages = held_bytes > 2 * MAX_HEAP_BLOCK_BYTES;
    grow_large_list_free_all_blocks_(pool, discards_pages);
    grow_chunks_free_all_(pool, discards_pages);
    free(pool);
    if (!discards_pages)
        grow_raise_trim_threshold_(held_bytes);
}

void grow_pool_trim(struct grow_pool *pool)
{
    grow_backing_trim_pool_(pool);
}

size_t grow_pool_held(const struct grow_pool *pool)
{
    return pool_get_held_bytes(pool);
}

const struct grow_memory *grow_pool_memory(struct grow_pool *pool)
{
    return &pool->header.memory;
}
