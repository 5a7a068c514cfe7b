/* A series: the case results of one subject, configuration, workload and element size, over n. */
#ifndef ANALYSIS_SERIES_H
#define ANALYSIS_SERIES_H

#include "analysis/statistics.h"

struct series {
    const struct run *run;
    const struct case_key *key; /* The key of the first result. */
    GPtrArray *results;         /* Of struct case_result, in ascending order of n. Never empty. */

    enum role role;
    bool is_container;
    bool is_focus;                   /* The subject is the run's --focus subject. */
    bool is_flat;                    /* The layout is "flat". False for a container. */
    bool is_pooled;                  /* The resize method is "pool". False for a container. */
    bool uses_default_resize_method; /* True for a container. */

    /* The primary allocator is "system", or the first allocator of a run that lacks "system". */
    bool uses_primary_allocator;

    /*
     * The subject is a policy in the flat layout on the primary allocator, and the resize method is
     * the policy's default or the only one in the run. Other configurations are variants.
     */
    bool is_primary_config;

    /* Means over the group's `ranked_sizes`; NaN if the value is missing at one of the sizes. */
    struct estimate mean_time;   /* The geometric mean of warm ns per op. */
    double mean_unused_fraction; /* The arithmetic mean of case_result_get_unused_fraction(). */
};

/* The number of sizes in a set, and the smallest and the largest of them. */
struct size_range {
    size_t count;
    size_t min_n, max_n;
};

/* Adds `n` to `range`. `n` must be larger than every size in `range`. */
static inline void size_range_append_size(struct size_range *range, size_t n)
{
    if (!range->count)
        range->min_n = n;
    range->max_n = n;
    range->count++;
}

/* The per-size ratios of two series' medians. `mean` is NaN if `sizes.count` is 0. */
struct series_ratio {
    double mean; /* The geometric mean. */
    double min, max;
    struct size_range sizes;
};

static inline const struct case_result *series_get_result(const struct series *series, size_t index)
{
    return series->results->pdata[index];
}

static inline const struct case_result *series_get_last_result(const struct series *series)
{
    return series_get_result(series, series->results->len - 1);
}

/* Returns the result of `series` at size `n`, or NULL if there is none or `series` is NULL. */
const struct case_result *series_find_result(const struct series *series, size_t n);

/* Returns the median of `metric` at size `n`, or NaN if it is missing or `series` is NULL. */
double series_get_median(const struct series *series, size_t n, enum metric_id metric);

/* Returns whether `series` has a warm time at size `n`. */
bool series_is_timed(const struct series *series, size_t n);

/*
 * Returns the geometric mean of the warm ns per op of `series` over `sizes`, or NaN if a time is
 * missing.
 */
struct estimate series_compute_mean_time(const struct series *series, const size_t *sizes,
                                         size_t size_count);

/*
 * Divides the `metric` medians of `numerator` by those of `denominator` at each n in [`min_n`,
 * `max_n`]. Omits sizes whose ratio is not finite and positive. Either series may be NULL.
 */
struct series_ratio series_compute_ratio(const struct series *numerator,
                                         const struct series *denominator, enum metric_id metric,
                                         size_t min_n, size_t max_n);

/* Returns whether every series in `series_list` has exactly one result, at the same n. */
bool series_list_has_single_size(const GPtrArray *series_list);

#endif
