/* Finds the series with the lowest and the highest value of one metric. */
#ifndef ANALYSIS_METRIC_EXTREMES_H
#define ANALYSIS_METRIC_EXTREMES_H

#include "analysis/series_group.h"

struct metric_extremes {
    size_t n;
    struct value_range range; /* The range of the values at size `n`. The sources are series. */
};

/*
 * Returns a new array of the series of `group` that can differ in `metric`. Neither the allocator
 * nor the resize method affects a model counter, so for such a metric the array omits a series if
 * its subject and layout also ran with the default resize method on the "system" allocator.
 */
GPtrArray *select_distinct_series(const struct series_group *group, enum metric_id metric);

/*
 * Returns the extremes of `metric` at the largest size at which more than half of `series_list`
 * have a value. If there is no such size, uses the first size with the most values. Ignores the
 * values of references. For METRIC_MEAN_WASTED_BYTES the values are fractions of the allocated
 * bytes.
 */
struct metric_extremes find_metric_extremes(const GPtrArray *series_list, enum metric_id metric);

/*
 * Returns the series in `series_list` whose last result has the highest METRIC_COPY_BYTES, among
 * those with a positive METRIC_COPY_BYTES and a measured METRIC_MOVED_BYTES. Returns NULL if there
 * is none.
 */
const struct series *find_max_copy_series(const GPtrArray *series_list);

#endif
