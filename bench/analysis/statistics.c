#include "analysis/statistics.h"

#include <math.h>
#include <stdlib.h>

/* Two estimates with overlapping bounds are tied if their median ratio is below this limit. */
static const double max_overlapping_tie_ratio = 1.15;

static int compare_doubles(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

struct estimate compute_median_with_bounds(double *values, size_t count, size_t rank)
{
    if (!count)
        return (struct estimate){NAN, NAN, NAN};
    qsort(values, count, sizeof *values, compare_doubles);
    return (struct estimate){.median = (values[(count - 1) / 2] + values[count / 2]) / 2,
                             .low = values[rank],
                             .high = values[count - 1 - rank]};
}

/*
 * Returns the median, minimum and maximum of the samples of `metric`, or NaN if `metric` is NULL.
 */
static struct estimate compute_sample_median_and_range(const struct metric_samples *metric)
{
    const size_t count = metric ? metric->samples->len : 0;
    g_autofree double *values = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = get_sample_value(metric, i);
    return compute_median_with_bounds(values, count, 0);
}

struct estimate get_metric_estimate(const struct case_result *result, enum metric_id id)
{
    return compute_sample_median_and_range(case_result_find_metric(result, id));
}

double get_side_median(const struct case_result *result, enum side side, enum metric_id id)
{
    return compute_sample_median_and_range(case_result_find_side_metric(result, side, id)).median;
}

double get_metric_median(const struct case_result *result, enum metric_id id)
{
    return get_side_median(result, SIDE_HEAD, id);
}

bool estimates_are_tied(struct estimate faster, struct estimate slower)
{
    const double ratio = slower.median / faster.median;
    const bool bounds_overlap = faster.high > slower.low;
    return ratio < (bounds_overlap ? max_overlapping_tie_ratio : MIN_EFFECT_RATIO);
}

double compute_unused_fraction(double mean_wasted_bytes, double mean_live_bytes)
{
    return mean_wasted_bytes == 0 ? 0 : mean_wasted_bytes / (mean_wasted_bytes + mean_live_bytes);
}

double case_result_get_unused_fraction(const struct case_result *result)
{
    return compute_unused_fraction(get_metric_median(result, METRIC_MEAN_WASTED_BYTES),
                                   get_metric_median(result, METRIC_MEAN_LIVE_BYTES));
}

void value_range_add_value(struct value_range *range, double value, const void *source)
{
    if (!isfinite(value))
        return;
    if (!range->count || value < range->min) {
        range->min = value;
        range->min_source = source;
    }
    if (!range->count || value > range->max) {
        range->max = value;
        range->max_source = source;
    }
    range->count++;
}

void geometric_mean_add_value(struct geometric_mean *mean, double value, const void *source)
{
    mean->count++;
    mean->log_sum += log(value);
    value_range_add_value(&mean->range, value, source);
}

double geometric_mean_get_value(const struct geometric_mean *mean)
{
    return mean->count ? exp(mean->log_sum / (double)mean->count) : NAN;
}

void mean_accumulator_add_estimate(struct mean_accumulator *mean, struct estimate estimate,
                                   const void *source)
{
    geometric_mean_add_value(&mean->median, estimate.median, source);
    geometric_mean_add_value(&mean->low, estimate.low, source);
    geometric_mean_add_value(&mean->high, estimate.high, source);
}

struct estimate mean_accumulator_get_estimate(const struct mean_accumulator *mean)
{
    return (struct estimate){.median = geometric_mean_get_value(&mean->median),
                             .low = geometric_mean_get_value(&mean->low),
                             .high = geometric_mean_get_value(&mean->high)};
}
