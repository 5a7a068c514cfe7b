/* Estimates how the cost of one op grows with the array's size. */
#ifndef ANALYSIS_COMPLEXITY_H
#define ANALYSIS_COMPLEXITY_H

#include "analysis/growth_sequence.h"

enum complexity {
    COMPLEXITY_DECREASING,
    COMPLEXITY_CONSTANT, /* O(1) */
    COMPLEXITY_SUBLINEAR,
    COMPLEXITY_LINEAR, /* O(n) */
    COMPLEXITY_SUPERLINEAR,
    COMPLEXITY_UNKNOWN,
};

/* The series that have one complexity. */
struct complexity_class {
    GPtrArray *series;
    /*
     * The range of the values passed to complexity_summary_add_series(). The sources are the
     * series.
     */
    struct value_range range;
};

struct complexity_summary {
    struct complexity_class classes[COMPLEXITY_UNKNOWN]; /* Indexed by enum complexity. */
    size_t series_count; /* The total number of series in `classes`. */
};

void complexity_summary_init(struct complexity_summary *summary);
void complexity_summary_clear(struct complexity_summary *summary);

/*
 * Adds `series` and `value` to the class of `complexity` in `summary`, unless `complexity` is
 * COMPLEXITY_UNKNOWN or `value` is not finite.
 */
void complexity_summary_add_series(struct complexity_summary *summary, enum complexity complexity,
                                   const struct series *series, double value);

/*
 * Returns the least-squares slope of log `y` against log `x`; NaN if `x` has fewer than two
 * distinct values. Both arrays have `count` elements.
 */
double fit_power_law_exponent(const double *x, const double *y, size_t count);

/*
 * Returns k in the fit of the warm time per op of `series` to n^k. Uses the sizes of at least
 * MIN_FIT_SIZE if they span a factor of MIN_FIT_SPAN, and otherwise all sizes. Returns NaN if all
 * sizes span a smaller factor.
 */
double fit_time_exponent(const struct series *series);

/*
 * Returns the first complexity whose entry in `exponent_limits` exceeds `exponent`, or
 * COMPLEXITY_UNKNOWN if `exponent` is not finite.
 */
enum complexity classify_time_exponent(double exponent);

/* Classifies the mean of fit_time_exponent() over the series of `series_list` that have a fit. */
enum complexity classify_mean_exponent(const GPtrArray *series_list);

/*
 * Classifies the series of `group` by fit_time_exponent(), and stores the exponents in each class's
 * `range`. Includes only primary configurations, since the result describes a flat array. The
 * caller clears the result.
 */
struct complexity_summary summarize_time_complexity(const struct series_group *group);

/*
 * Classifies the amortized number of elements that an append copies in `sequence`, assuming that
 * every resize copies the array. Returns COMPLEXITY_CONSTANT, COMPLEXITY_LINEAR or
 * COMPLEXITY_UNKNOWN.
 */
enum complexity classify_append_complexity(struct growth_sequence sequence);

#endif
