#include "profiler/preload/block_history.h"

#include "profiler/preload/heap_peak.h"
#include "profiler/preload/log_tree.h"
#include "profiler/preload/stride.h"

constexpr int MAX_HISTORY_LENGTH = 50000;

/*
 * From this `history_length` on, consecutive growths are merged into one node, called a run, while
 * their total increase in bytes is less than 1 / RUN_GROWTH_DIVISOR of the last stored size.
 */
constexpr int MIN_HISTORY_LENGTH_FOR_RUNS = 64;
constexpr int RUN_GROWTH_DIVISOR = 16;
constexpr int MAX_RUN_LENGTH = (1 << (64 - LOG_SIZE_BITS)) - 1;

/*
 * Returns the ID of the node of `kind` for `stack_id` and the calling thread's shard. If `stack_id`
 * is 0 or the log is full, increments `dropped_count` and returns 0.
 */
static uint32_t intern_call_site_node(uint32_t stack_id, enum log_node_kind kind)
{
    uint32_t call_site_id = 0;
    if (stack_id)
        call_site_id = tree_intern_node((struct log_key){.parent_id = stack_id,
                                                         .kind = (uint8_t)kind,
                                                         .shard_index = runtime_get_shard_index()},
                                        nullptr);
    if (!call_site_id)
        ATOMIC_ADD(runtime.log->header.dropped_count, 1);
    return call_site_id;
}

/*
 * Returns whether to store a history at a call site that has `history_node_count` nodes. The
 * probability is 2^-shift, where `shift` increases with `history_node_count` and with the log's
 * `node_count`. Adds `shift` to `sample_shift`, so that a stored history also represents the
 * omitted histories.
 */
static bool should_store_history(uint64_t history_node_count, uint8_t *sample_shift)
{
    constexpr int NODES_PER_SHIFT = 1 << 17;
    constexpr int HALF_FULL_LOG_SHIFT = 4;
    constexpr uint64_t MAX_SHIFT = 24;
    uint64_t shift = history_node_count / NODES_PER_SHIFT;
    if (runtime.log->header.node_count > LOG_MAX_NODES / 2)
        shift += HALF_FULL_LOG_SHIFT;
    shift = MIN(shift, MAX_SHIFT);
    *sample_shift = (uint8_t)(*sample_shift + shift);
    return shift == 0 || runtime_generate_random_u32() >> (32 - shift) == 0;
}

static uint64_t get_sample_weight(const struct block_info *block)
{
    return UINT64_C(1) << block->sample_shift;
}

/*
 * Adds the sample weight of `block` to the `count` of the history node with `key`, and inserts the
 * node if necessary, which increments `*history_node_count`. Returns the node's ID, or 0 if `key`
 * has no parent or the log is full.
 */
[[gnu::always_inline]] static inline uint32_t
increment_history_node_count(struct block_info *block, struct log_key key,
                             uint64_t *history_node_count)
{
    const uint32_t id = key.parent_id ? tree_intern_node(key, history_node_count) : 0;
    if (!id)
        return 0;
    ATOMIC_ADD(tree_get_node(id)->count, get_sample_weight(block));
    if (block->peak_epoch != heap_peak_epoch && key.kind != NODE_FIRST_BLOCK) {
        heap_peak_add_live_arrays(tree_get_node(id), get_sample_weight(block));
        block->peak_epoch = heap_peak_epoch;
    }
    return id;
}

static struct log_key make_history_key(uint32_t parent_id, enum log_node_kind kind,
                                       struct block_usage usage, size_t requested_bytes)
{
    return (struct log_key){.parent_id = parent_id,
                            .kind = (uint8_t)kind,
                            .flags = usage.flags,
                            .slack_bytes = usage.slack_bytes,
                            .requested_bytes = requested_bytes,
                            .used_bytes = usage.used_bytes};
}

void history_record_allocation(struct block_info *block)
{
    block->call_site_id = intern_call_site_node(block->node_id, NODE_ALLOC_SITE) % LOG_MAX_NODES;
    if (!block->call_site_id)
        return;
    struct log_alloc_totals *totals = tree_get_alloc_totals(block->call_site_id);
    ATOMIC_ADD(totals->block_count, get_sample_weight(block));
    if (block->sample_shift)
        ATOMIC_ADD(totals->estimated_count, get_sample_weight(block));
    totals->last_requested_bytes = block->requested_bytes;
}

uint32_t history_get_stack_id(const struct block_info *block)
{
    return block->flags & BLOCK_IS_ARRAY ? tree_get_node(block->call_site_id)->key.parent_id
                                         : block->node_id;
}

void history_attach_resize_site(struct block_info *block, uint32_t stack_id)
{
    const bool is_inherited = block->fork_generation != runtime.fork_generation;
    const uint32_t alloc_stack_id = history_get_stack_id(block);
    if (block->call_site_id && !is_inherited)
        ATOMIC_ADD(tree_get_alloc_totals(block->call_site_id)->resized_count,
                   get_sample_weight(block));
    block->flags |= BLOCK_IS_ARRAY;
    block->fork_generation = runtime.fork_generation;
    block->node_id = 0;
    block->history_length = 0;
    block->sample_shift = 0;
    block->run_length = 0;
    block->call_site_id = intern_call_site_node(stack_id, NODE_RESIZE_SITE) % LOG_MAX_NODES;
    if (!block->call_site_id)
        return;

    struct log_resize_totals *totals = tree_get_resize_totals(block->call_site_id);
    ATOMIC_ADD(totals->array_count, 1);
    if (is_inherited)
        ATOMIC_ADD(totals->inherited_count, 1);
    if (should_store_history(totals->history_node_count, &block->sample_shift)) {
        const struct log_key key = {.parent_id = block->call_site_id,
                                    .kind = NODE_FIRST_BLOCK,
                                    .flags = is_inherited ? KEY_INHERITED : 0,
                                    .requested_bytes = block->requested_bytes,
                                    .alloc_stack_id = alloc_stack_id};
        block->node_id = increment_history_node_count(block, key, &totals->history_node_count);
    }
}

bool history_extends_growth_run(const struct block_info *block, size_t new_bytes)
{
    const size_t last_stored_bytes = block->node_id
                                         ? tree_get_node(block->node_id)->key.requested_bytes
                                         : block->requested_bytes;
    return history_has_resize_site(block) && block->history_length >= MIN_HISTORY_LENGTH_FOR_RUNS &&
           new_bytes > block->requested_bytes &&
           new_bytes < last_stored_bytes + last_stored_bytes / RUN_GROWTH_DIVISOR &&
           block->run_length < MAX_RUN_LENGTH;
}

/*
 * Appends any pending run to the history of the array `block`, and then a node of `kind`. Ends the
 * history with KEY_TRUNCATED instead if `history_length` has reached MAX_HISTORY_LENGTH and `kind`
 * is not NODE_END.
 */
static void append_history_step(struct block_info *block, enum log_node_kind kind,
                                struct block_usage usage, size_t requested_bytes)
{
    struct log_resize_totals *totals = tree_get_resize_totals(block->call_site_id);
    if (block->run_length) {
        const struct log_key run_key = {.parent_id = block->node_id,
                                        .kind = NODE_RESIZE,
                                        .flags = KEY_UNMEASURED,
                                        .requested_bytes = block->requested_bytes,
                                        .run_length = block->run_length};
        block->node_id = increment_history_node_count(block, run_key, &totals->history_node_count);
        block->run_length = 0;
    }
    const bool is_truncated = block->history_length == MAX_HISTORY_LENGTH && kind != NODE_END;
    if (is_truncated)
        usage.flags |= KEY_TRUNCATED;
    const struct log_key key =
        is_truncated ? make_history_key(block->node_id, NODE_END, usage, block->requested_bytes)
                     : make_history_key(block->node_id, kind, usage, requested_bytes);
    const uint32_t id = increment_history_node_count(block, key, &totals->history_node_count);
    block->node_id = is_truncated ? 0 : id;
    if (!is_truncated)
        block->history_length++;
    if (!block->node_id)
        totals->is_sampled = true;
}

/*
 * Adds to `totals->growth_interval_log2_sum` the rounded base-2 logarithm of the increase in
 * `totals->growth_count` since the previous growth of `block`. Arrays that grow concurrently
 * prevent each other from growing in place, so a replay needs the number of such arrays. An array
 * that has been evicted from `last_growths` adds MAX_INTERVAL_LOG2. The updates are not atomic; a
 * data race loses at most one sample.
 */
static void record_growth_interval(struct log_resize_totals *totals, const struct block_info *block,
                                   const char *new_address)
{
    constexpr int TABLE_BITS = 10;
    constexpr int MAX_INTERVAL_LOG2 = 16;
    static struct last_growth {
        const char *address;
        uint64_t site_growth_count;
    } last_growths[1 << TABLE_BITS];
    const struct last_growth previous =
        last_growths[(uintptr_t)block->address * HASH_MULTIPLIER >> (64 - TABLE_BITS)];
    last_growths[(uintptr_t)new_address * HASH_MULTIPLIER >> (64 - TABLE_BITS)] =
        (struct last_growth){new_address, totals->growth_count};
    if (!block->history_length)
        return;
    const uint64_t gap = totals->growth_count - previous.site_growth_count;
    totals->growth_interval_count++;
    if (previous.address != block->address || gap >> MAX_INTERVAL_LOG2)
        totals->growth_interval_log2_sum += MAX_INTERVAL_LOG2;
    else
        totals->growth_interval_log2_sum += 63 - (uint64_t)__builtin_clzll((gap + gap / 2) | 1);
}

void history_record_resize(struct block_info *block, struct block_usage usage, size_t new_bytes,
                           const char *new_address)
{
    if (block->call_site_id) {
        struct log_resize_totals *totals = tree_get_resize_totals(block->call_site_id);
        if (new_bytes > block->requested_bytes) {
            ATOMIC_ADD(totals->growth_count, 1);
            record_growth_interval(totals, block, new_address);
        } else {
            ATOMIC_ADD(totals->shrink_count, 1);
        }
        if (new_address != block->address) {
            ATOMIC_ADD(totals->relocation_count, 1);
            ATOMIC_ADD(totals->relocated_bytes, MIN(usage.used_bytes, new_bytes));
        }
        if (history_extends_growth_run(block, new_bytes))
            block->run_length++;
        else
            append_history_step(block, NODE_RESIZE, usage, new_bytes);
    }
    block->requested_bytes = TRUNCATE_SIZE(new_bytes);
}

void history_update_stride(const struct block_info *block, struct block_usage usage,
                           size_t other_block_bytes)
{
    constexpr int MIN_SAMPLE_BYTES = 128;
    constexpr int MIN_SAMPLE_RATIO = 4;
    struct log_resize_totals *totals = tree_get_resize_totals(block->call_site_id);
    if (!block->call_site_id ||
        usage.used_bytes < MIN_SAMPLE_BYTES + MIN_SAMPLE_RATIO * totals->stride_sample_bytes ||
        usage.flags & KEY_UNMEASURED)
        return;
    totals->stride_sample_bytes = usage.used_bytes;
    totals->stride_bytes = estimate_stride(block, usage.used_bytes, other_block_bytes);
}

void history_record_final_usage(struct block_info *block, struct block_usage usage)
{
    if (!block->call_site_id || block->fork_generation != runtime.fork_generation)
        return;
    const size_t bytes = block->requested_bytes;
    const size_t wasted_bytes = bytes > usage.used_bytes ? bytes - usage.used_bytes : 0;
    if (block->flags & BLOCK_IS_ARRAY) {
        ATOMIC_ADD(tree_get_resize_totals(block->call_site_id)->wasted_bytes, wasted_bytes);
        append_history_step(block, NODE_END, usage, bytes);
        return;
    }
    struct log_alloc_totals *totals = tree_get_alloc_totals(block->call_site_id);
    if (wasted_bytes)
        ATOMIC_ADD(totals->wasted_bytes, wasted_bytes * get_sample_weight(block));
    const bool is_stored = should_store_history(totals->history_node_count, &block->sample_shift) &&
                           increment_history_node_count(
                               block, make_history_key(block->call_site_id, NODE_END, usage, bytes),
                               &totals->history_node_count);
    if (!is_stored)
        totals->is_sampled = true;
}
