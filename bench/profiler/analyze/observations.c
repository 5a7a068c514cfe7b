#include "profiler/analyze/observations.h"

#include "policy/formula.h"
#include "util/number.h"

/* These limits bound the running time of policy inference. */
constexpr int MAX_SAMPLED_HISTORIES = 1024;
constexpr int MIN_SAMPLED_HISTORIES_PER_SITE = 16;
constexpr int MAX_RESIZES_PER_HISTORY = 100;
constexpr int MAX_DISTINCT_RESIZES = 48;
constexpr int MAX_DISTINCT_LENGTHS = 64;

/* The state of the Boyer-Moore majority vote algorithm. */
struct majority_vote {
    size_t candidate;
    /*
     * The algorithm's counter, which approaches `vote_count` as the share of votes for `candidate`
     * approaches 1.
     */
    double margin;
    double vote_count;
};

static void add_majority_vote(struct majority_vote *vote, size_t value)
{
    if (vote->margin <= 0)
        vote->candidate = value;
    vote->margin += value == vote->candidate ? 1 : -1;
    vote->vote_count++;
}

/*
 * Returns `vote->candidate` if there are at least MIN_VOTE_COUNT votes and `margin` exceeds
 * MIN_MARGIN_FRACTION of them. Otherwise returns 0.
 */
static size_t get_dominant_value(const struct majority_vote *vote)
{
    constexpr int MIN_VOTE_COUNT = 8;
    constexpr double MIN_MARGIN_FRACTION = 0.8;
    const bool is_dominant =
        vote->vote_count >= MIN_VOTE_COUNT && vote->margin > MIN_MARGIN_FRACTION * vote->vote_count;
    return is_dominant ? vote->candidate : 0;
}

static void add_distinct_length(GArray *lengths, size_t used_bytes)
{
    if (lengths->len >= MAX_DISTINCT_LENGTHS)
        return;
    for (size_t i = 0; i < lengths->len; i++) {
        if (g_array_index(lengths, size_t, i) == used_bytes)
            return;
    }
    g_array_append_val(lengths, used_bytes);
}

/* Updates `min_block_bytes` and `size_gcd` in `observations` for a block of `bytes`. */
static void update_block_size_statistics(struct call_site_observations *observations, size_t bytes)
{
    if (bytes <= 1) /* Some programs request 1 byte for an empty array. */
        return;
    const size_t min_bytes = observations->min_block_bytes ? observations->min_block_bytes : bytes;
    observations->size_gcd =
        compute_gcd(observations->size_gcd, MAX(bytes, min_bytes) - MIN(bytes, min_bytes));
    observations->min_block_bytes = MIN(bytes, min_bytes);
}

static bool has_exact_length(const struct history_block *block)
{
    return !(block->flags & (KEY_UNMEASURED | KEY_APPROXIMATE));
}

static void add_history_observations(struct call_site_observations *observations,
                                     const GArray *blocks, double array_count,
                                     struct majority_vote *headroom_vote)
{
    const struct history_block *previous = &(struct history_block){};
    for (size_t i = 0; i < blocks->len; i++) {
        const struct history_block *block = &g_array_index(blocks, struct history_block, i);
        update_block_size_statistics(observations, block->requested_bytes);
        if (block->slack_bytes && block->used_bytes > block->requested_bytes)
            observations->uses_slack = true;
        if (i < MAX_RESIZES_PER_HISTORY && block->resize_count == 1 &&
            !(block->flags & KEY_INHERITED)) {
            const struct observed_resize resize = {.old_bytes = previous->requested_bytes,
                                                   .new_bytes = block->requested_bytes,
                                                   .old_slack_bytes = previous->slack_bytes,
                                                   .new_slack_bytes = block->slack_bytes,
                                                   .count = array_count};
            g_array_append_val(observations->resizes, resize);
        }

        /*
         * Skip the `used_bytes` of a block that was full when it was resized, because it only
         * repeats the block size. Also skip a block that results from a shrink, because it contains
         * stale elements.
         */
        const bool is_growth = block->requested_bytes > previous->requested_bytes;
        const bool is_resized_when_full =
            i + 1 < blocks->len && block->used_bytes >= block->requested_bytes;
        if (is_growth && !is_resized_when_full && block->used_bytes && has_exact_length(block))
            add_distinct_length(observations->lengths, block->used_bytes);
        if (is_growth && i > 0 && has_exact_length(previous))
            add_majority_vote(headroom_vote,
                              previous->requested_bytes -
                                  MIN(previous->requested_bytes, previous->used_bytes));
        previous = block;
    }
}

static int compare_resize_sizes(const void *a, const void *b)
{
    const struct observed_resize *first = a, *second = b;
    if (first->old_bytes != second->old_bytes)
        return first->old_bytes < second->old_bytes ? -1 : 1;
    return (first->new_bytes > second->new_bytes) - (first->new_bytes < second->new_bytes);
}

static int compare_counts_descending(const void *a, const void *b)
{
    const struct observed_resize *first = a, *second = b;
    return (first->count < second->count) - (first->count > second->count);
}

static void merge_duplicate_resizes(GArray *resizes)
{
    g_array_sort(resizes, compare_resize_sizes);
    struct observed_resize *elements = (void *)resizes->data;
    guint distinct_count = 0;
    for (guint i = 0; i < resizes->len; i++) {
        if (distinct_count &&
            compare_resize_sizes(&elements[distinct_count - 1], &elements[i]) == 0)
            elements[distinct_count - 1].count += elements[i].count;
        else
            elements[distinct_count++] = elements[i];
    }
    g_array_set_size(resizes, distinct_count);
}

/*
 * Truncates `resizes` to the MAX_DISTINCT_RESIZES elements with the highest `count`. Retains only
 * the most frequent first allocation, because a policy has one initial capacity.
 */
static void select_frequent_resizes(GArray *resizes)
{
    g_array_sort(resizes, compare_counts_descending);
    struct observed_resize *elements = (void *)resizes->data;
    bool has_first_allocation = false;
    guint selected_count = 0;
    for (guint i = 0; i < resizes->len && selected_count < MAX_DISTINCT_RESIZES; i++) {
        const bool is_first_allocation = elements[i].old_bytes == 0;
        if (!is_first_allocation || !has_first_allocation)
            elements[selected_count++] = elements[i];
        has_first_allocation |= is_first_allocation;
    }
    g_array_set_size(resizes, selected_count);
}

struct call_site_observations observations_collect(const struct profile_log *profile_log,
                                                   struct call_site_aggregate *const *call_sites,
                                                   size_t site_count)
{
    const struct call_site_aggregate *first_site = call_sites[0];
    const bool is_standard_library = first_site->stack.starts_in_standard_library;
    struct call_site_observations observations = {
        .resizes = g_array_new(false, false, sizeof(struct observed_resize)),
        .lengths = g_array_new(false, false, sizeof(size_t)),
        .stride_bytes = site_count == 1 ? first_site->totals.stride_bytes : 0,
        .is_standard_library = is_standard_library,
        .policy_sets_initial_capacity = first_site->allocates_first_blocks || !is_standard_library,
        .name_hints = first_site->stack.name_hints};
    const size_t histories_per_site =
        MAX(MAX_SAMPLED_HISTORIES / site_count, MIN_SAMPLED_HISTORIES_PER_SITE);
    struct majority_vote headroom_vote = {};
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(struct history_block));
    for (size_t i = 0; i < site_count; i++) {
        const size_t history_count = call_sites[i]->histories->len;
        const size_t sampling_interval = history_count / histories_per_site + 1;
        for (size_t j = 0; j < history_count; j += sampling_interval) {
            const struct array_history *history = call_site_get_history(call_sites[i], j);
            history_read_blocks(profile_log, history, blocks);
            add_history_observations(&observations, blocks,
                                     history->array_count * (double)sampling_interval,
                                     &headroom_vote);
        }
    }
    observations.headroom_bytes = get_dominant_value(&headroom_vote);
    merge_duplicate_resizes(observations.resizes);
    select_frequent_resizes(observations.resizes);
    if (!observations.size_gcd)
        observations.size_gcd = MAX(1, observations.min_block_bytes);
    return observations;
}

void observations_clear(struct call_site_observations *observations)
{
    g_array_unref(observations->resizes);
    g_array_unref(observations->lengths);
}
