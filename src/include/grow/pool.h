/*
 * A pool holds the policy and the allocator that many arrays share. The caller owns the pool, which
 * is not thread-safe. Small blocks have no header, and the most recently allocated one grows in
 * place. Freed blocks are reused, and adjacent ones are coalesced on demand. Under a sanitizer,
 * every block comes from malloc.
 */
#ifndef GROW_POOL_H
#define GROW_POOL_H

#include <grow/memory.h>

#ifdef __cplusplus
extern "C" {
#endif

struct grow_pool;

/*
 * Returns a new pool, or NULL if `policy` is NULL or allocation fails. `policy` must outlive
 * the pool.
 */
struct grow_pool *grow_pool_new(const struct grow_policy *policy);

/*
 * Like grow_pool_new(), but the pool caches no blocks and forwards every request to `memory`.
 * The caller must free its arrays before freeing the pool.
 */
struct grow_pool *grow_pool_new_on(const struct grow_policy *policy,
                                   const struct grow_memory *memory);

/*
 * Frees `pool` and all its blocks, including those of arrays that were not freed. `pool` may be
 * NULL. If the pool holds at most 64 MiB, malloc may retain its pages for the next pool; the
 * pages of a larger pool are released to the kernel.
 */
void grow_pool_free(struct grow_pool *pool);

/*
 * Releases to the kernel the whole pages of `pool` that no array uses. Does not move any element.
 */
void grow_pool_trim(struct grow_pool *pool);

/* Returns the bytes of address space that `pool` has allocated for blocks, used or free. */
size_t grow_pool_held(const struct grow_pool *pool);

/*
 * Returns a resize method that allocates from `pool`, for the `memory` field of another array type.
 */
const struct grow_memory *grow_pool_memory(struct grow_pool *pool);

#ifdef __cplusplus
}
#endif
#endif
