#include "analysis/inline_capacity.h"

#include "analysis/case_matrix.h"

#include <math.h>
#include <string.h>

bool is_inline_capacity_case(const struct run *run, const struct case_result *result)
{
    return run->metadata.tuning.inline_policy && g_str_has_prefix(result->key.layout, "inline:");
}

static int compare_inline_capacities(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/*
 * Returns a new array of the interned names of the inline layouts in `run`, by ascending capacity.
 */
static GPtrArray *list_inline_layouts(const struct run *run)
{
    GPtrArray *layouts = g_ptr_array_new();
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        if (is_inline_capacity_case(run, result))
            string_set_add_member(layouts, result->key.layout);
    }
    g_ptr_array_sort(layouts, compare_inline_capacities);
    return layouts;
}

static struct case_matrix build_layout_matrix(const struct run *run, const GPtrArray *layouts)
{
    const struct case_matrix matrix = case_matrix_create(layouts->len);
    for (size_t i = 0; layouts->len && i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        if (result->key.layout != layouts->pdata[0])
            continue;
        struct case_key key = result->key;
        for (size_t j = 0; j < layouts->len; j++) {
            key.layout = layouts->pdata[j];
            g_ptr_array_add(matrix.results, run_find_result(run, &key));
        }
    }
    return matrix;
}

static GArray *compute_inline_layout_costs(const struct run *run)
{
    g_autoptr(GPtrArray) layouts = list_inline_layouts(run);
    g_auto(CaseMatrix) matrix = build_layout_matrix(run, layouts);
    GArray *candidates = g_array_new(false, false, sizeof(struct inline_candidate));
    for (size_t i = 0; i < layouts->len; i++) {
        const struct inline_candidate candidate = {
            .layout = layouts->pdata[i],
            .time = case_matrix_compute_mean(&matrix, i, METRIC_NS_PER_OP),
            .peak_heap_bytes = case_matrix_compute_mean(&matrix, i, METRIC_PEAK_HELD_BYTES).median};
        if (isfinite(candidate.time.median))
            g_array_append_val(candidates, candidate);
    }
    return candidates;
}

struct inline_recommendation recommend_inline_capacity(const struct run *run)
{
    struct inline_recommendation recommendation = {.candidates = compute_inline_layout_costs(run)};
    if (!recommendation.candidates->len)
        return recommendation;

    const struct inline_candidate *candidates =
        &g_array_index(recommendation.candidates, struct inline_candidate, 0);
    struct value_range times = {}, heap_sizes = {};
    for (size_t i = 0; i < recommendation.candidates->len; i++) {
        value_range_add_value(&times, candidates[i].time.median, &candidates[i]);
        value_range_add_value(&heap_sizes, candidates[i].peak_heap_bytes, &candidates[i]);
    }
    const struct inline_candidate *fastest = times.min_source, *smallest_tied = candidates;
    while (smallest_tied != fastest && !estimates_are_tied(fastest->time, smallest_tied->time))
        smallest_tied++;
    recommendation.fastest = smallest_tied;
    if (isfinite(candidates[0].peak_heap_bytes))
        recommendation.lowest_memory = heap_sizes.min_source;
    return recommendation;
}

void inline_recommendation_clear(struct inline_recommendation *recommendation)
{
    g_clear_pointer(&recommendation->candidates, g_array_unref);
}
