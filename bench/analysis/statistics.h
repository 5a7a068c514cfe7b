/* Medians, extremes and geometric means. */
#ifndef ANALYSIS_STATISTICS_H
#define ANALYSIS_STATISTICS_H

#include "results/run.h"

/* Two durations are treated as equal if their ratio is below this threshold. */
#define MIN_EFFECT_RATIO 1.03

/* A median with a lower and an upper bound. All three are NaN if there are no samples. */
struct estimate {
    double median, low, high;
};

/*
 * Returns the median of `values`, and sorts `values` in place. The bounds are the order statistics
 * `rank` positions from each end, so a `rank` of 0 gives the minimum and the maximum. `rank` must
 * be less than half of `count`.
 */
struct estimate compute_median_with_bounds(double *values, size_t count, size_t rank);

/*
 * Returns the median, minimum and maximum of the head's samples of metric `id` in `result`.
 * `result` may be NULL.
 */
struct estimate get_metric_estimate(const struct case_result *result, enum metric_id id);

/*
 * get_side_median() returns the median of metric `id` on `side`, and get_metric_median() on
 * SIDE_HEAD. Both return NaN if `result` is NULL or has no samples of metric `id`.
 */
double get_side_median(const struct case_result *result, enum side side, enum metric_id id);
double get_metric_median(const struct case_result *result, enum metric_id id);

/*
 * Returns whether the medians of `faster` and `slower` differ by less than MIN_EFFECT_RATIO, or by
 * less than max_overlapping_tie_ratio (15%) with overlapping bounds.
 */
bool estimates_are_tied(struct estimate faster, struct estimate slower);

/*
 * Returns the mean fraction of the allocated bytes that hold no element, given `mean_wasted_bytes`
 * and `mean_live_bytes`.
 */
double compute_unused_fraction(double mean_wasted_bytes, double mean_live_bytes);
double case_result_get_unused_fraction(const struct case_result *result);

/*
 * The minimum and the maximum of the values passed to value_range_add_value(). Must be
 * zero-initialized.
 */
struct value_range {
    size_t count;
    double min, max;
    /* The `source` arguments of the first values equal to `min` and `max`. */
    const void *min_source, *max_source;
};

/*
 * Extends `range` to include `value`, unless `value` is not finite. `source` identifies the value,
 * and may be NULL.
 */
void value_range_add_value(struct value_range *range, double value, const void *source);

/*
 * Accumulates a geometric mean, and the minimum and maximum of its values. Must be
 * zero-initialized.
 */
struct geometric_mean {
    size_t count;
    double log_sum;
    struct value_range range;
};

/*
 * Adds `value`, which `source` identifies, to `mean`. A NaN `value` makes the mean NaN, so that a
 * missing value is never silently omitted.
 */
void geometric_mean_add_value(struct geometric_mean *mean, double value, const void *source);

/* Returns the geometric mean of the values added to `mean`, or NaN if `mean->count` is 0. */
double geometric_mean_get_value(const struct geometric_mean *mean);

/* Accumulates the geometric means of the medians and of each bound. Must be zero-initialized. */
struct mean_accumulator {
    struct geometric_mean median, low, high;
};

void mean_accumulator_add_estimate(struct mean_accumulator *mean, struct estimate estimate,
                                   const void *source);
struct estimate mean_accumulator_get_estimate(const struct mean_accumulator *mean);

#endif
