/*
 * Finds and inserts the log's nodes. The tree is lock-free, because any process that shares it may
 * be killed at any time.
 */
#ifndef PROFILER_PRELOAD_LOG_TREE_H
#define PROFILER_PRELOAD_LOG_TREE_H

#include "profiler/preload/runtime.h"

constexpr int TREE_CACHE_BITS = 13;

/* A direct-mapped cache of node IDs, indexed by the high bits of the key's hash. */
extern uint32_t tree_node_cache[1 << TREE_CACHE_BITS];

/* A per-process bitmap of the FRAME nodes that have any frame flag, indexed by node ID. */
extern uint8_t tree_array_frame_bitmap[LOG_MAX_NODES / 8];

static inline struct log_node *tree_get_node(uint32_t id)
{
    return &runtime.log->nodes[id];
}

/* Returns the totals of the ALLOC_SITE node `call_site_id`. */
static inline struct log_alloc_totals *tree_get_alloc_totals(uint32_t call_site_id)
{
    return (void *)tree_get_node(call_site_id + 1);
}

/* Returns the totals of the RESIZE_SITE node `call_site_id`. */
static inline struct log_resize_totals *tree_get_resize_totals(uint32_t call_site_id)
{
    return (void *)tree_get_node(call_site_id + 1);
}

/* Returns whether the key of node `id` equals `key`. */
static inline bool tree_node_has_key(uint32_t id, const struct log_key *key)
{
    const struct log_key *node_key = &tree_get_node(id)->key;
    return node_key->parent_id == key->parent_id &&
           node_key->requested_bytes == key->requested_bytes &&
           node_key->used_bytes == key->used_bytes && node_key->kind == key->kind &&
           node_key->flags == key->flags && node_key->slack_bytes == key->slack_bytes &&
           node_key->run_length == key->run_length;
}

/* The slow path of tree_intern_node, for a cache miss. `hash` is the hash of `key`. */
uint32_t tree_intern_uncached_node(struct log_key key, uint64_t hash, uint64_t *inserted_count);

/*
 * Returns the ID of the node with `key`, or 0 if the log is full. If no such node exists, inserts
 * one and increments `*inserted_count`. `inserted_count` may be NULL.
 */
[[gnu::always_inline]] static inline uint32_t tree_intern_node(struct log_key key,
                                                               uint64_t *inserted_count)
{
    const uint64_t hash = (key.requested_bytes + (key.used_bytes << 23) +
                           ((uint64_t)key.parent_id << 38) + key.kind) *
                          HASH_MULTIPLIER;
    const uint32_t cached_id = ATOMIC_LOAD(tree_node_cache[hash >> (64 - TREE_CACHE_BITS)]);
    if (LIKELY(tree_node_has_key(cached_id, &key)))
        return cached_id;
    return tree_intern_uncached_node(key, hash, inserted_count);
}

/* Sets `frame_flags`, a mask of enum log_frame_flag, on every frame of the stack `stack_id`. */
void tree_set_frame_flags(uint32_t stack_id, uint8_t frame_flags);

/*
 * Returns whether node `frame_id` has any frame flag. A flag that another process has set is
 * visible only after tree_sync_frame_flags.
 */
static inline bool tree_is_array_frame(uint32_t frame_id)
{
    return tree_array_frame_bitmap[frame_id / 8] >> frame_id % 8 & 1;
}

/* Updates `tree_array_frame_bitmap` from the `frame_flags` of node `frame_id` in the log. */
void tree_sync_frame_flags(uint32_t frame_id);

#endif
