#include "profiler/preload/log_tree.h"

uint32_t tree_node_cache[1 << TREE_CACHE_BITS];
uint8_t tree_array_frame_bitmap[LOG_MAX_NODES / 8];

/* Returns the ID of a new node with `key` that is not yet linked, or 0 if the log is full. */
static uint32_t allocate_node(const struct log_key *key)
{
    /*
     * The last eighth of `nodes` is reserved for frames and call site totals, so history nodes have
     * a lower limit.
     */
    const uint32_t max_node_count =
        key->kind >= NODE_FIRST_BLOCK ? LOG_MAX_NODES - LOG_MAX_NODES / 8 : LOG_MAX_NODES;
    const uint32_t slot_count = get_log_node_slot_count(key->kind);
    uint32_t id = ATOMIC_LOAD(runtime.log->header.node_count);
    do {
        if (id + slot_count > max_node_count)
            return 0;
    } while (!ATOMIC_COMPARE_EXCHANGE(runtime.log->header.node_count, &id, id + slot_count));
    tree_get_node(id)->key = *key;
    return id;
}

uint32_t tree_intern_uncached_node(struct log_key key, uint64_t hash, uint64_t *inserted_count)
{
    struct log_node *parent = tree_get_node(key.parent_id);
    uint32_t *link = &parent->child_id;
    uint32_t new_id = 0;
    /* At each level of the digital search tree, the next bit of `hash` selects the sibling. */
    for (uint64_t path_bits = hash;; path_bits = path_bits << 1 | path_bits >> 63) {
        uint32_t id = ATOMIC_LOAD(*link);
        if (!id) {
            if (!new_id)
                new_id = allocate_node(&key);
            if (!new_id)
                return 0;
            if (ATOMIC_COMPARE_EXCHANGE(*link, &id, new_id)) {
                id = new_id;
                if (inserted_count)
                    ATOMIC_ADD(*inserted_count, 1);
                if (link != &parent->child_id)
                    parent->has_multiple_children = true;
            }
        }
        if (tree_node_has_key(id, &key)) {
            ATOMIC_STORE(tree_node_cache[hash >> (64 - TREE_CACHE_BITS)], id);
            return id;
        }
        link = &tree_get_node(id)->sibling_ids[path_bits >> 63];
    }
}

void tree_sync_frame_flags(uint32_t frame_id)
{
    if (ATOMIC_LOAD(tree_get_node(frame_id)->frame_flags) && !tree_is_array_frame(frame_id))
        __atomic_or_fetch(&tree_array_frame_bitmap[frame_id / 8], (uint8_t)(1 << frame_id % 8),
                          __ATOMIC_RELAXED);
}

void tree_set_frame_flags(uint32_t stack_id, uint8_t frame_flags)
{
    for (uint32_t id = stack_id; id; id = tree_get_node(id)->key.parent_id) {
        struct log_node *frame = tree_get_node(id);
        /*
         * If `frame` has all of `frame_flags`, an earlier call has also set them on its ancestors.
         */
        if (tree_is_array_frame(id) &&
            (ATOMIC_LOAD(frame->frame_flags) & frame_flags) == frame_flags)
            return;
        __atomic_or_fetch(&frame->frame_flags, frame_flags, __ATOMIC_RELAXED);
        tree_sync_frame_flags(id);
    }
}
