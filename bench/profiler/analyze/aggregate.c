#include "profiler/analyze/aggregate.h"

#include <string.h>

/* The maximum ratios of allocated blocks to resized blocks in is_array_allocation_site. */
constexpr int MAX_BLOCKS_PER_RESIZED_BLOCK = 10;
constexpr int MAX_UNIFORM_BLOCKS_PER_RESIZED_BLOCK = 100;

/*
 * has_growing_arrays ignores a call site with at most this `growth_count` if it is inside libc or
 * Python's standard library, which grow arrays in every process, for locales or imports.
 */
constexpr int MAX_IGNORED_INTERNAL_GROWTHS = 8;

/* An allocation site: the allocating call stacks that have the same `call_site_key`. */
struct allocation_site {
    struct call_stack stack;
    GPtrArray *log_call_sites; /* Of struct log_call_site, each with `alloc_totals`. */
    /*
     * Maps a struct call_site_aggregate to the number of blocks from this allocation site that the
     * call site resized.
     */
    GHashTable *resized_counts;
};

struct call_site_aggregator {
    const struct profile_log *profile_log;
    struct symbolizer *symbolizer;
    GHashTable *stacks_by_id;
    GHashTable *call_sites_by_key, *call_sites_by_node_id, *allocation_sites_by_key;
    GPtrArray *call_sites,
        *allocation_sites; /* In insertion order. The arrays own their elements. */
};

static const struct call_stack *get_or_symbolize_call_stack(struct call_site_aggregator *aggregator,
                                                            uint32_t stack_id)
{
    void *key = GUINT_TO_POINTER(stack_id);
    struct call_stack *stack = g_hash_table_lookup(aggregator->stacks_by_id, key);
    if (!stack) {
        stack = g_new(struct call_stack, 1);
        *stack = call_stack_symbolize(aggregator->profile_log, aggregator->symbolizer, stack_id);
        g_hash_table_insert(aggregator->stacks_by_id, key, stack);
    }
    return stack;
}

/* Returns the stack ID of the two innermost frames of `stack_id`, or 0 for an empty stack. */
static uint32_t get_innermost_frames_id(const struct profile_log *profile_log, uint32_t stack_id)
{
    uint32_t frame_ids[LOG_MAX_FRAME_COUNT];
    const size_t depth = profile_log_get_frames(profile_log, stack_id, frame_ids);
    return depth ? frame_ids[MIN(depth, 2) - 1] : 0;
}

static struct allocation_site *
get_or_create_allocation_site(struct call_site_aggregator *aggregator, uint32_t stack_id)
{
    const struct call_stack *stack = get_or_symbolize_call_stack(aggregator, stack_id);
    struct allocation_site *site =
        g_hash_table_lookup(aggregator->allocation_sites_by_key, stack->call_site_key);
    if (site)
        return site;
    site = g_new(struct allocation_site, 1);
    *site = (struct allocation_site){.stack = *stack,
                                     .log_call_sites = g_ptr_array_new(),
                                     .resized_counts = g_hash_table_new(nullptr, nullptr)};
    g_hash_table_insert(aggregator->allocation_sites_by_key, (void *)stack->call_site_key, site);
    g_ptr_array_add(aggregator->allocation_sites, site);
    return site;
}

struct call_site_aggregate *call_site_aggregate_new(const struct call_stack *stack)
{
    struct call_site_aggregate *site = g_new(struct call_site_aggregate, 1);
    *site = (struct call_site_aggregate){
        .stack = *stack,
        .histories = g_array_new(false, false, sizeof(struct array_history)),
        .shift_groups = g_array_new(false, false, sizeof(struct shift_group))};
    return site;
}

static struct call_site_aggregate *get_or_create_call_site(struct call_site_aggregator *aggregator,
                                                           uint32_t stack_id)
{
    const struct call_stack *stack = get_or_symbolize_call_stack(aggregator, stack_id);
    struct call_site_aggregate *site =
        g_hash_table_lookup(aggregator->call_sites_by_key, stack->call_site_key);
    if (site)
        return site;
    site = call_site_aggregate_new(stack);
    site->innermost_frames_id = get_innermost_frames_id(aggregator->profile_log, stack_id);
    g_hash_table_insert(aggregator->call_sites_by_key, (void *)stack->call_site_key, site);
    g_ptr_array_add(aggregator->call_sites, site);
    return site;
}

static void append_call_site_histories(struct call_site_aggregate *site,
                                       const struct log_call_site *log_call_site)
{
    if (log_call_site->histories)
        g_array_append_vals(site->histories, log_call_site->histories->data,
                            log_call_site->histories->len);
}

/*
 * Adds the additive fields of `addend` to `sum`. Sets `stride_bytes` from the operand with the
 * larger `stride_sample_bytes`.
 */
static void merge_resize_totals(struct log_resize_totals *sum,
                                const struct log_resize_totals *addend)
{
    for (size_t offset = 0; offset < offsetof(struct log_resize_totals, stride_bytes);
         offset += sizeof(uint64_t))
        G_STRUCT_MEMBER(uint64_t, sum, offset) += G_STRUCT_MEMBER(uint64_t, addend, offset);
    if (addend->stride_sample_bytes > sum->stride_sample_bytes) {
        sum->stride_bytes = addend->stride_bytes;
        sum->stride_sample_bytes = addend->stride_sample_bytes;
    }
}

static void merge_resize_sites(struct call_site_aggregator *aggregator)
{
    const GArray *log_call_sites = aggregator->profile_log->call_sites;
    for (size_t i = 0; i < log_call_sites->len; i++) {
        const struct log_call_site *log_call_site =
            &g_array_index(log_call_sites, struct log_call_site, i);
        if (!log_call_site->resize_totals || !log_call_site->resize_totals->array_count)
            continue;
        struct call_site_aggregate *site =
            get_or_create_call_site(aggregator, log_call_site->stack_id);
        merge_resize_totals(&site->totals, log_call_site->resize_totals);
        append_call_site_histories(site, log_call_site);
        g_hash_table_insert(aggregator->call_sites_by_node_id,
                            GUINT_TO_POINTER(log_call_site->node_id), site);
    }
}

/* Fills in the `resized_counts` of the allocation sites from the FIRST_BLOCK nodes. */
static void count_resized_blocks(struct call_site_aggregator *aggregator)
{
    const struct profile_log *profile_log = aggregator->profile_log;
    for (uint32_t id = 1; id < profile_log->header.node_count;
         id += get_log_node_slot_count(profile_log->nodes[id].key.kind)) {
        const struct log_node *node = &profile_log->nodes[id];
        if (node->key.kind != NODE_FIRST_BLOCK || !node->key.alloc_stack_id)
            continue;
        struct call_site_aggregate *site = g_hash_table_lookup(
            aggregator->call_sites_by_node_id, GUINT_TO_POINTER(node->key.parent_id));
        if (!site || !site->totals.growth_count)
            continue;
        GHashTable *counts =
            get_or_create_allocation_site(aggregator, (uint32_t)node->key.alloc_stack_id)
                ->resized_counts;
        const size_t old_count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, site));
        g_hash_table_insert(counts, site, GSIZE_TO_POINTER(old_count + node->count));
    }
}

static bool is_python_list_stack(const struct profile_log *profile_log, uint32_t stack_id)
{
    const struct log_key *key = &profile_log->nodes[stack_id].key;
    return key->flags == FRAME_PYTHON_CONTAINER && key->container == PYTHON_LIST;
}

/*
 * Groups the ALLOC_SITE nodes into allocation sites. Skips a node if its two innermost frames have
 * no `frame_flags`, which means that they never allocated an array, unless it allocates Python
 * lists.
 */
static void merge_allocation_sites(struct call_site_aggregator *aggregator)
{
    const struct profile_log *profile_log = aggregator->profile_log;
    for (size_t i = 0; i < profile_log->call_sites->len; i++) {
        struct log_call_site *log_call_site =
            &g_array_index(profile_log->call_sites, struct log_call_site, i);
        if (!log_call_site->alloc_totals)
            continue;
        if (is_python_list_stack(profile_log, log_call_site->stack_id) ||
            profile_log->nodes[get_innermost_frames_id(profile_log, log_call_site->stack_id)]
                .frame_flags)
            g_ptr_array_add(
                get_or_create_allocation_site(aggregator, log_call_site->stack_id)->log_call_sites,
                log_call_site);
    }
}

/*
 * Returns whether the blocks of `allocation_site` are likely the first blocks of arrays, given that
 * another call site resized `resized_count` of them. Requires one resized block per
 * MAX_BLOCKS_PER_RESIZED_BLOCK, or per MAX_UNIFORM_BLOCKS_PER_RESIZED_BLOCK if all blocks have the
 * same size.
 */
static bool is_array_allocation_site(const struct profile_log *profile_log,
                                     const struct allocation_site *allocation_site,
                                     size_t resized_count)
{
    const struct log_call_site *first_log_site = allocation_site->log_call_sites->pdata[0];
    const uint64_t expected_bytes = first_log_site->alloc_totals->last_requested_bytes;
    uint64_t block_count = 0;
    bool has_uniform_size = true;
    for (size_t i = 0; i < allocation_site->log_call_sites->len; i++) {
        const struct log_call_site *log_call_site = allocation_site->log_call_sites->pdata[i];
        block_count += log_call_site->alloc_totals->block_count;
        for (size_t j = 0; log_call_site->histories && j < log_call_site->histories->len; j++) {
            const uint32_t id =
                g_array_index(log_call_site->histories, struct array_history, j).last_node_id;
            const struct log_key *key = &profile_log->nodes[id].key;
            if (key->kind == NODE_END && key->requested_bytes != expected_bytes)
                has_uniform_size = false;
        }
    }
    return resized_count >= block_count / (has_uniform_size ? MAX_UNIFORM_BLOCKS_PER_RESIZED_BLOCK
                                                            : MAX_BLOCKS_PER_RESIZED_BLOCK);
}

/*
 * Sets `allocates_first_blocks` on each call site that has the same `user_frames` as
 * `allocation_site`, if `allocation_site` allocated more than half of that call site's arrays.
 */
static void mark_allocating_call_sites(const struct allocation_site *allocation_site)
{
    GHashTableIter iterator;
    void *key, *value;
    g_hash_table_iter_init(&iterator, allocation_site->resized_counts);
    while (g_hash_table_iter_next(&iterator, &key, &value)) {
        struct call_site_aggregate *site = key;
        if (site->stack.user_frames == allocation_site->stack.user_frames &&
            GPOINTER_TO_SIZE(value) > site->totals.array_count / 2)
            site->allocates_first_blocks = true;
    }
}

/*
 * Returns the call site that resized the most blocks of `allocation_site` and sets `max_count` to
 * the number of those blocks, or returns NULL if no block was resized. Breaks ties by
 * `call_site_key`, because the hash table's iteration order depends on addresses.
 */
static struct call_site_aggregate *
find_most_frequent_resize_site(const struct allocation_site *allocation_site, size_t *max_count)
{
    struct call_site_aggregate *top_site = nullptr;
    *max_count = 0;
    GHashTableIter iterator;
    void *key, *value;
    g_hash_table_iter_init(&iterator, allocation_site->resized_counts);
    while (g_hash_table_iter_next(&iterator, &key, &value)) {
        struct call_site_aggregate *site = key;
        const size_t count = GPOINTER_TO_SIZE(value);
        const bool has_smaller_key =
            top_site && count == *max_count &&
            strcmp(site->stack.call_site_key, top_site->stack.call_site_key) < 0;
        if (count > *max_count || has_smaller_key) {
            top_site = site;
            *max_count = count;
        }
    }
    return top_site;
}

/*
 * Returns the call site to which the unresized blocks of `allocation_site` are attributed: the call
 * site with the same `call_site_key` if its `growth_count` is nonzero, and otherwise the result of
 * find_most_frequent_resize_site. Returns NULL if the blocks are not arrays.
 */
static struct call_site_aggregate *
find_owning_call_site(const struct call_site_aggregator *aggregator,
                      const struct allocation_site *allocation_site)
{
    const struct call_stack *stack = &allocation_site->stack;
    struct call_site_aggregate *site =
        g_hash_table_lookup(aggregator->call_sites_by_key, stack->call_site_key);
    size_t max_count = 0;
    if (!site || !site->totals.growth_count)
        site = find_most_frequent_resize_site(allocation_site, &max_count);
    if (!site)
        return nullptr;
    if (site->stack.user_frames == stack->user_frames)
        return site;
    return is_array_allocation_site(aggregator->profile_log, allocation_site, max_count) ? site
                                                                                         : nullptr;
}

static void add_unresized_arrays(struct call_site_aggregate *site,
                                 const struct log_call_site *log_call_site)
{
    const struct log_alloc_totals *totals = log_call_site->alloc_totals;
    const uint64_t count = totals->block_count - MIN(totals->block_count, totals->resized_count);
    site->totals.array_count += count;
    site->totals.wasted_bytes += totals->wasted_bytes;
    site->totals.is_sampled += totals->is_sampled;
    site->unresized_count += count;
    site->estimated_count += MIN(count, totals->estimated_count);
    append_call_site_histories(site, log_call_site);
}

static void attribute_unresized_arrays(struct call_site_aggregator *aggregator)
{
    for (size_t i = 0; i < aggregator->allocation_sites->len; i++) {
        const struct allocation_site *allocation_site = aggregator->allocation_sites->pdata[i];
        mark_allocating_call_sites(allocation_site);
        if (!allocation_site->log_call_sites->len)
            continue;
        /* A Python list is known to be an array, even if no list from its line ever grows. */
        const struct log_call_site *first_log_site = allocation_site->log_call_sites->pdata[0];
        struct call_site_aggregate *site =
            allocation_site->stack.source.container == CONTAINER_PYTHON_LIST
                ? get_or_create_call_site(aggregator, first_log_site->stack_id)
                : find_owning_call_site(aggregator, allocation_site);
        for (size_t j = 0; site && j < allocation_site->log_call_sites->len; j++)
            add_unresized_arrays(site, allocation_site->log_call_sites->pdata[j]);
    }
}

static bool has_growing_arrays(const struct call_site_aggregate *site)
{
    const struct log_resize_totals *totals = &site->totals;
    const bool is_internal = site->stack.starts_in_libc || site->stack.is_python_internal ||
                             *site->stack.source.library_location;
    if (!*site->stack.frames) /* The interpreter allocated outside any Python frame. */
        return false;
    if (site->stack.source.container == CONTAINER_PYTHON_LIST && totals->wasted_bytes)
        return !is_internal ||
               totals->array_count + totals->growth_count > MAX_IGNORED_INTERNAL_GROWTHS;
    if (totals->growth_count <= (is_internal ? MAX_IGNORED_INTERNAL_GROWTHS : 0))
        return false;
    /*
     * If every growth is by copy, `copy_score` must be positive: a low-confidence match may be an
     * ordinary allocation that precedes an unrelated free.
     */
    return totals->copy_count < totals->growth_count || totals->copy_score > 0;
}

/*
 * Removes the elements of `call_sites` for which has_growing_arrays is false. Retains a call site
 * that only shrinks blocks if a call site with the same `innermost_frames_id` grows arrays.
 */
static void remove_call_sites_without_arrays(GPtrArray *call_sites)
{
    g_autoptr(GHashTable) innermost_frames_ids = g_hash_table_new(nullptr, nullptr);
    for (guint i = 0; i < call_sites->len; i++) {
        const struct call_site_aggregate *site = call_sites->pdata[i];
        if (has_growing_arrays(site))
            g_hash_table_add(innermost_frames_ids, GUINT_TO_POINTER(site->innermost_frames_id));
    }
    for (guint i = call_sites->len; i--;) {
        const struct call_site_aggregate *site = call_sites->pdata[i];
        const bool only_shrinks_arrays =
            !site->totals.growth_count && site->totals.shrink_count && *site->stack.frames &&
            g_hash_table_contains(innermost_frames_ids,
                                  GUINT_TO_POINTER(site->innermost_frames_id));
        if (!has_growing_arrays(site) && !only_shrinks_arrays)
            g_ptr_array_remove_index_fast(call_sites, i);
    }
}

static void free_call_site_aggregate(void *element)
{
    struct call_site_aggregate *site = element;
    g_array_unref(site->histories);
    g_array_unref(site->shift_groups);
    g_free(site);
}

static void free_allocation_site(void *element)
{
    struct allocation_site *site = element;
    g_ptr_array_unref(site->log_call_sites);
    g_hash_table_unref(site->resized_counts);
    g_free(site);
}

GPtrArray *aggregate_call_sites(const struct profile_log *profile_log,
                                struct symbolizer *symbolizer)
{
    struct call_site_aggregator aggregator = {
        .profile_log = profile_log,
        .symbolizer = symbolizer,
        .stacks_by_id = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free),
        .call_sites_by_key = g_hash_table_new(nullptr, nullptr),
        .call_sites_by_node_id = g_hash_table_new(nullptr, nullptr),
        .allocation_sites_by_key = g_hash_table_new(nullptr, nullptr),
        .call_sites = g_ptr_array_new_with_free_func(free_call_site_aggregate),
        .allocation_sites = g_ptr_array_new_with_free_func(free_allocation_site)};
    merge_resize_sites(&aggregator);
    count_resized_blocks(&aggregator);
    merge_allocation_sites(&aggregator);
    attribute_unresized_arrays(&aggregator);
    remove_call_sites_without_arrays(aggregator.call_sites);

    g_ptr_array_unref(aggregator.allocation_sites);
    g_hash_table_unref(aggregator.allocation_sites_by_key);
    g_hash_table_unref(aggregator.call_sites_by_node_id);
    g_hash_table_unref(aggregator.call_sites_by_key);
    g_hash_table_unref(aggregator.stacks_by_id);
    return aggregator.call_sites;
}
