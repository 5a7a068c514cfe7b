#include "analysis/metric_extremes.h"

GPtrArray *select_distinct_series(const struct series_group *group, enum metric_id metric)
{
    const bool is_model_counter = metric_descriptors[metric].source == SOURCE_MODEL;
    GPtrArray *selected = g_ptr_array_new();
    for (size_t i = 0; i < group->series->len; i++) {
        struct series *series = group->series->pdata[i];
        const struct series *default_series =
            series_group_find_series(group, series->key->subject, series->key->layout, "system");
        if (!is_model_counter || !default_series || default_series == series)
            g_ptr_array_add(selected, series);
    }
    return selected;
}

static struct metric_extremes compute_metric_extremes_at_size(const GPtrArray *series_list,
                                                              enum metric_id metric, size_t n)
{
    struct metric_extremes extremes = {.n = n};
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        if (series->role == ROLE_REFERENCE)
            continue;
        const struct case_result *result = series_find_result(series, n);
        const double value = metric == METRIC_MEAN_WASTED_BYTES
                                 ? case_result_get_unused_fraction(result)
                                 : get_metric_median(result, metric);
        value_range_add_value(&extremes.range, value, series);
    }
    return extremes;
}

static bool should_replace_metric_extremes(const struct metric_extremes *candidate,
                                           const struct metric_extremes *best, size_t series_count)
{
    const size_t majority_count = series_count / 2 + 1;
    if (candidate->range.count >= majority_count && best->range.count >= majority_count)
        return candidate->n > best->n;
    return candidate->range.count > best->range.count;
}

struct metric_extremes find_metric_extremes(const GPtrArray *series_list, enum metric_id metric)
{
    g_autoptr(GHashTable) visited_sizes = g_hash_table_new(nullptr, nullptr);
    struct metric_extremes best = {};
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        for (size_t j = 0; j < series->results->len; j++) {
            const size_t n = series_get_result(series, j)->key.n;
            if (!g_hash_table_add(visited_sizes, GSIZE_TO_POINTER(n)))
                continue;
            const struct metric_extremes candidate =
                compute_metric_extremes_at_size(series_list, metric, n);
            if (should_replace_metric_extremes(&candidate, &best, series_list->len))
                best = candidate;
        }
    }
    return best;
}

const struct series *find_max_copy_series(const GPtrArray *series_list)
{
    struct value_range range = {};
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        const struct case_result *result = series_get_last_result(series);
        const double copy_bytes = get_metric_median(result, METRIC_COPY_BYTES);
        if (copy_bytes > 0 && case_result_find_metric(result, METRIC_MOVED_BYTES))
            value_range_add_value(&range, copy_bytes, series);
    }
    return range.max_source;
}
