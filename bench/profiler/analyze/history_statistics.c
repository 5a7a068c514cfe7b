#include "profiler/analyze/history_statistics.h"

#include <math.h>

struct weighted_length {
    size_t length;
    double array_count;
};

static int compare_lengths(const void *a, const void *b)
{
    const struct weighted_length *first = a, *second = b;
    return (first->length > second->length) - (first->length < second->length);
}

/*
 * Returns the `length` at which the cumulative `array_count` of `sorted_lengths` reaches `rank`, or
 * the maximum length if it never does. Returns 0 if there are no lengths.
 */
static size_t find_length_at_rank(const GArray *sorted_lengths, double rank)
{
    size_t length = 0;
    for (size_t i = 0; i < sorted_lengths->len && rank > 0; i++) {
        const struct weighted_length *entry =
            &g_array_index(sorted_lengths, struct weighted_length, i);
        length = entry->length;
        rank -= entry->array_count;
    }
    return length;
}

/*
 * Returns whether the growths from `blocks[0]` to `blocks[last_index]` take quadratic time. They
 * must copy more than MAX_FAST_COPY_RATIO times the final size, and their steps must grow more
 * slowly than the square root of the size. A small constant factor meets only the first condition.
 */
static bool is_quadratic_sequence(const struct history_block *blocks, size_t last_index)
{
    constexpr int MIN_GROWTH_COUNT = 32;
    constexpr int MAX_FAST_COPY_RATIO = 14;
    constexpr int MAX_GEOMETRIC_COPY_RATIO = 100; /* That of a factor of 1.01. */
    double growth_count = 0, copied_bytes = 0;
    for (size_t i = 1; i <= last_index; i++) {
        growth_count += (double)blocks[i].resize_count;
        copied_bytes += (double)blocks[i].resize_count *
                        (double)(blocks[i - 1].requested_bytes + blocks[i].requested_bytes) / 2;
    }
    const double first_bytes = (double)blocks[0].requested_bytes;
    const double last_bytes = (double)blocks[last_index].requested_bytes;
    if (growth_count + 1 < MIN_GROWTH_COUNT || copied_bytes <= MAX_FAST_COPY_RATIO * last_bytes)
        return false;
    if (copied_bytes > MAX_GEOMETRIC_COPY_RATIO * last_bytes)
        return true;

    size_t middle_index = 0;
    double early_count = 0;
    while (early_count < growth_count / 2 && middle_index + 1 < last_index)
        early_count += (double)blocks[++middle_index].resize_count;
    const double middle_bytes = (double)blocks[middle_index].requested_bytes;
    const double early_step = (middle_bytes - first_bytes) / early_count;
    const double late_step = (last_bytes - middle_bytes) / (growth_count - early_count);
    return late_step / early_step <
           sqrt((middle_bytes + last_bytes) / (first_bytes + middle_bytes));
}

/* Returns whether is_quadratic_sequence is true for any maximal run of growths in `blocks`. */
static bool has_quadratic_growth(const GArray *blocks)
{
    const struct history_block *elements = (const void *)blocks->data;
    size_t first_index = 0;
    for (size_t i = 0; i < blocks->len; i++) {
        if (i + 1 < blocks->len && elements[i + 1].requested_bytes > elements[i].requested_bytes)
            continue;
        if (is_quadratic_sequence(elements + first_index, i - first_index))
            return true;
        first_index = i + 1;
    }
    return false;
}

/* Appends the length of the arrays at each shift of `groups` to `lengths`. Returns the shift count.
 */
static double add_shifted_lengths(GArray *lengths, const GArray *groups, size_t elem_size)
{
    double shift_count = 0;
    for (size_t i = 0; i < groups->len; i++) {
        const struct shift_group *group = &g_array_index(groups, struct shift_group, i);
        if (!(group->count > 0))
            continue;
        const double bytes = group->offset_bytes + group->distance_bytes + group->shifted_bytes;
        const struct weighted_length entry = {
            round_to_json_integer(bytes / group->count / (double)elem_size), group->count};
        g_array_append_val(lengths, entry);
        shift_count += group->count;
    }
    return shift_count;
}

void compute_history_statistics(struct call_site *call_site, const struct profile_log *profile_log,
                                const struct call_site_aggregate *aggregate,
                                const struct inferred_policy *policy)
{
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(struct history_block));
    g_autoptr(GArray) lengths = g_array_new(false, false, sizeof(struct weighted_length));
    double wasted_bytes = (double)aggregate->totals.wasted_bytes;
    double peak_wasted_bytes = 0, array_count = 0, unfinished_count = 0;
    for (size_t i = 0; i < aggregate->histories->len; i++) {
        const struct array_history *history = call_site_get_history(aggregate, i);
        history_read_blocks(profile_log, history, blocks);
        const struct history_block *last_block =
            &g_array_index(blocks, struct history_block, blocks->len - 1);
        const size_t length = block_get_length(last_block, policy);
        const double unused_bytes =
            (double)((block_get_capacity(last_block, policy) - length) * policy->elem_size);
        /*
         * `totals.wasted_bytes` counts unwritten bytes, which include the last element's padding.
         * Replace them with `unused_bytes`.
         */
        if (!(last_block->flags & KEY_TRUNCATED)) {
            const size_t unwritten_bytes = last_block->requested_bytes -
                                           MIN(last_block->requested_bytes, last_block->used_bytes);
            wasted_bytes += history->array_count * (unused_bytes - (double)unwritten_bytes);
        }
        peak_wasted_bytes += history->count_at_peak * unused_bytes;
        array_count += history->array_count;
        if (history_is_unfinished(profile_log, history))
            unfinished_count += history->array_count;
        if (!call_site->is_quadratic)
            call_site->is_quadratic = has_quadratic_growth(blocks);
        if (history->array_count > 0) {
            const struct weighted_length entry = {length, history->array_count};
            g_array_append_val(lengths, entry);
        }
    }
    if (!aggregate->totals.array_count)
        array_count = add_shifted_lengths(lengths, aggregate->shift_groups, policy->elem_size);
    g_array_sort(lengths, compare_lengths);
    call_site->median_length = find_length_at_rank(lengths, array_count / 2);
    call_site->high_length = find_length_at_rank(lengths, array_count * 0.9);
    call_site->longest_length = find_length_at_rank(lengths, INFINITY);
    call_site->wasted_bytes = round_to_json_integer(wasted_bytes);
    call_site->peak_wasted_bytes = round_to_json_integer(peak_wasted_bytes);
    call_site->unfinished_arrays = round_to_json_integer(unfinished_count);
}
