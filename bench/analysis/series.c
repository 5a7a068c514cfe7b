#include "analysis/series.h"

#include <math.h>

const struct case_result *series_find_result(const struct series *series, size_t n)
{
    size_t low = 0, high = series ? series->results->len : 0;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const struct case_result *result = series_get_result(series, middle);
        if (result->key.n == n)
            return result;
        if (result->key.n < n)
            low = middle + 1;
        else
            high = middle;
    }
    return nullptr;
}

double series_get_median(const struct series *series, size_t n, enum metric_id metric)
{
    return get_metric_median(series_find_result(series, n), metric);
}

bool series_is_timed(const struct series *series, size_t n)
{
    return case_result_find_metric(series_find_result(series, n), METRIC_NS_PER_OP) != nullptr;
}

struct estimate series_compute_mean_time(const struct series *series, const size_t *sizes,
                                         size_t size_count)
{
    struct mean_accumulator mean = {};
    for (size_t i = 0; i < size_count; i++) {
        const struct case_result *result = series_find_result(series, sizes[i]);
        mean_accumulator_add_estimate(&mean, get_metric_estimate(result, METRIC_NS_PER_OP), result);
    }
    return mean_accumulator_get_estimate(&mean);
}

struct series_ratio series_compute_ratio(const struct series *numerator,
                                         const struct series *denominator, enum metric_id metric,
                                         size_t min_n, size_t max_n)
{
    struct geometric_mean mean = {};
    struct size_range sizes = {};
    for (size_t i = 0; numerator && i < numerator->results->len; i++) {
        const struct case_result *result = series_get_result(numerator, i);
        const size_t n = result->key.n;
        if (n < min_n || n > max_n)
            continue;
        const double ratio =
            get_metric_median(result, metric) / series_get_median(denominator, n, metric);
        if (!isfinite(ratio) || ratio <= 0)
            continue;
        geometric_mean_add_value(&mean, ratio, result);
        size_range_append_size(&sizes, n);
    }
    return (struct series_ratio){.mean = geometric_mean_get_value(&mean),
                                 .min = mean.range.min,
                                 .max = mean.range.max,
                                 .sizes = sizes};
}

bool series_list_has_single_size(const GPtrArray *series_list)
{
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *first = series_list->pdata[0], *series = series_list->pdata[i];
        if (series->results->len > 1 || series->key->n != first->key->n)
            return false;
    }
    return true;
}
