#include "analysis/memory_comparison.h"

#include "analysis/gate.h"

#include <math.h>

static const struct {
    enum metric_id bytes, calls;
} basis_metrics[] = {[MEMORY_BASIS_HEAP] = {METRIC_PEAK_HELD_BYTES, METRIC_ALLOCATOR_CALLS},
                     [MEMORY_BASIS_CAPACITY] = {METRIC_MEAN_WASTED_BYTES, METRIC_REALLOCS}};

/*
 * Sets `counterexample` and `counterexample_ratio` of `difference` from `series`.
 * `difference->metric` and `difference->ratio` must already be set.
 */
static void set_metric_counterexample(struct metric_difference *difference,
                                      const struct series *series)
{
    const bool is_head_lower = difference->ratio < 1;
    double max_factor = MIN_EFFECT_RATIO;
    for (size_t i = 0; i < series->results->len; i++) {
        const struct case_result *result = series_get_result(series, i);
        const double ratio = get_side_median(result, SIDE_HEAD, difference->metric) /
                             get_side_median(result, SIDE_BASE, difference->metric);
        const double opposing_factor = is_head_lower ? ratio : 1 / ratio;
        if (opposing_factor > max_factor) {
            max_factor = opposing_factor;
            difference->counterexample = result;
            difference->counterexample_ratio = ratio;
        }
    }
}

static struct metric_difference compute_metric_difference(const struct series *series,
                                                          enum metric_id metric)
{
    struct metric_difference difference = {.metric = metric};
    double head_sum = 0, base_sum = 0;
    for (size_t i = 0; i < series->results->len; i++) {
        const struct case_result *result = series_get_result(series, i);
        const double head = get_side_median(result, SIDE_HEAD, metric);
        const double base = get_side_median(result, SIDE_BASE, metric);
        if (!isfinite(head + base))
            continue;
        const double divisor = metric_descriptors[metric].unit == UNIT_BYTES
                                   ? fmax(1, get_metric_median(result, METRIC_MEAN_LIVE_BYTES))
                                   : 1;
        head_sum += head / divisor;
        base_sum += base / divisor;
        /* Two large counters can differ although they round to the same double. */
        difference.is_different |= head != base || is_counter_changed(result, metric);
    }
    difference.ratio = head_sum / base_sum;
    set_metric_counterexample(&difference, series);
    return difference;
}

/*
 * Appends the memory differences of `group` to `memory->differences`. Compares only the first
 * series of each layout, so that each layout is reported once.
 */
static void add_group_memory_differences(struct memory_comparison *memory, const struct run *run,
                                         const struct series_group *group)
{
    const char *previous_layout = nullptr;
    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *series = group->series->pdata[i];
        if (!case_key_matches_side(run, series->key, SIDE_HEAD) ||
            series->key->layout == previous_layout)
            continue;
        previous_layout = series->key->layout;
        const struct memory_difference difference = {
            .group = group,
            .series = series,
            .bytes = compute_metric_difference(series, basis_metrics[memory->basis].bytes),
            .calls = compute_metric_difference(series, basis_metrics[memory->basis].calls)};
        if (difference.bytes.is_different || difference.calls.is_different)
            g_array_append_val(memory->differences, difference);
    }
}

struct memory_comparison compare_subject_memory(const struct subject_comparison *comparison,
                                                enum memory_basis basis)
{
    struct memory_comparison memory = {
        .basis = basis,
        .differences = g_array_new(false, false, sizeof(struct memory_difference)),
        .uncounted_results = g_ptr_array_new()};
    for (size_t i = 0; i < comparison->groups->len; i++)
        add_group_memory_differences(&memory, comparison->run, comparison->groups->pdata[i]);

    const enum metric_id calls = basis_metrics[basis].calls;
    for (size_t i = 0; i < comparison->cases->len; i++) {
        const struct case_comparison *compared_case = comparison->cases->pdata[i];
        const struct case_result *result = compared_case->result;
        if (result->lacks_op)
            continue;
        if (case_result_find_side_metric(result, SIDE_HEAD, calls) &&
            case_result_find_side_metric(result, SIDE_BASE, calls))
            memory.counted_count++;
        else
            g_ptr_array_add(memory.uncounted_results, (void *)result);
    }
    return memory;
}

void memory_comparison_clear(struct memory_comparison *memory)
{
    g_clear_pointer(&memory->differences, g_array_unref);
    g_clear_pointer(&memory->uncounted_results, g_ptr_array_unref);
}

struct excess_retention find_excess_retention(const struct subject_comparison *comparison,
                                              enum side side)
{
    struct value_range excess_range = {};
    for (size_t i = 0; i < comparison->cases->len; i++) {
        const struct case_comparison *compared_case = comparison->cases->pdata[i];
        const double excess_bytes = compared_case->retained_bytes[side] -
                                    compared_case->retained_bytes[get_opposite_side(side)];
        if (excess_bytes > 0)
            value_range_add_value(&excess_range, excess_bytes, compared_case);
    }
    return (struct excess_retention){.case_count = excess_range.count,
                                     .worst = excess_range.max_source};
}
