/* The internal interface of a pool, with the inline fast paths for small blocks. */
#ifndef GROW_POOL_POOL_H
#define GROW_POOL_POOL_H

#include "chunks.h"
#include "state.h"

/* Points `top` and `end` at a free span of at least `bytes`. Returns false if allocation fails. */
bool grow_pool_refill_span_(struct grow_pool *pool, size_t bytes);

/* The `resize` function of a pool from grow_pool_new(). `context` is the pool. */
void *grow_pool_resize_block_(void *context, void *block, size_t bytes, size_t old_bytes,
                              size_t preserved_bytes, size_t used_bytes);

/*
 * Returns a block of `size_class` from the free list, a hole or the current span of `pool`, or NULL
 * if allocation fails.
 */
GROW_INLINE void *pool_allocate_small_block(struct grow_pool *pool,
                                            struct pool_size_class size_class)
{
    void *block = pool->free_lists[size_class.index];
    if (block)
        pool->free_lists[size_class.index] = ((struct pool_free_block *)block)->next;
    else if (GROW_UNLIKELY(size_class.index < pool->hole_class_limit))
        block = grow_chunks_split_free_block_(pool, size_class);
    if (!block) {
        if (GROW_UNLIKELY(size_class.bytes > (size_t)(pool->end - pool->top)) &&
            !grow_pool_refill_span_(pool, size_class.bytes))
            return nullptr;
        block = pool->top;
        pool->top += size_class.bytes;
    }
    pool->allocated_bytes += size_class.bytes;
    return block;
}

/* Frees `block`, and resets the chunks of `pool` if `block` was the last live small block. */
GROW_INLINE void pool_release_small_block(struct grow_pool *pool, void *block,
                                          struct pool_size_class size_class)
{
    pool->released_bytes += size_class.bytes;
    if ((char *)block + size_class.bytes == pool->top)
        pool->top = block;
    else
        pool_push_free_block(pool, block, size_class);
    if (GROW_UNLIKELY(pool->released_bytes == pool->allocated_bytes))
        grow_chunks_reset_allocator_(pool);
}

/*
 * Like pool_resize_block(), where `bytes` and `old_bytes` are at most `max_small_bytes`. A block
 * that ends at `top` is resized in place if its new size does not extend past `end`.
 */
GROW_INLINE void *pool_resize_small_block(struct grow_pool *pool, void *block, size_t bytes,
                                          size_t old_bytes, size_t preserved_bytes)
{
    const struct pool_size_class new_class = get_size_class(bytes);
    if (!block)
        return pool_allocate_small_block(pool, new_class);
    const struct pool_size_class old_class = get_size_class(old_bytes);
    if ((char *)block + old_class.bytes == pool->top &&
        new_class.bytes <= (size_t)(pool->end - (char *)block)) {
        pool->top = (char *)block + new_class.bytes;
        pool->allocated_bytes += new_class.bytes;
        pool->released_bytes += old_class.bytes;
        return block;
    }
    if (new_class.index == old_class.index)
        return block;
    void *new_block = pool_allocate_small_block(pool, new_class);
    if (GROW_UNLIKELY(!new_block))
        return nullptr;
    memcpy(new_block, block, preserved_bytes);
    pool->released_bytes += old_class.bytes;
    pool_push_free_block(pool, block, old_class);
    return new_block;
}

/* Calls the `resize` function of `pool`, with the case of small blocks inlined. */
GROW_INLINE void *pool_resize_block(struct grow_pool *pool, void *block, size_t bytes,
                                    size_t old_bytes, size_t preserved_bytes, size_t used_bytes)
{
    if (GROW_UNLIKELY(grow_max(bytes, old_bytes) > pool->max_small_bytes))
        return pool->header.memory.resize(pool->header.memory.context, block, bytes, old_bytes,
                                          preserved_bytes, used_bytes);
    return pool_resize_small_block(pool, block, bytes, old_bytes, preserved_bytes);
}

#endif
