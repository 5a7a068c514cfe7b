/* The Pareto frontier of two costs, both of which are to be minimized. */
#ifndef ANALYSIS_PARETO_H
#define ANALYSIS_PARETO_H

#include <glib.h>

struct pareto_point {
    double x, y;
    const void *source; /* An opaque pointer that the caller associates with the point. */
};

/*
 * Returns a new array of the non-dominated elements of `points`, in ascending order of `x`. Both
 * arrays are of struct pareto_point. Keeps the first of equal points, and omits points with a NaN
 * cost. Each point must lower `y` from the previous frontier point by at least the factor
 * `min_improvement`; with a factor of 1, any decrease qualifies.
 */
GArray *compute_pareto_frontier(const GArray *points, double min_improvement);

/* The `source` of the first point with the lowest `x`, and of the first with the lowest `y`. */
struct pareto_minima {
    const void *x_source, *y_source;
};

/*
 * Returns the sources of the points with the lowest `x` and the lowest `y` in `points`, an array of
 * struct pareto_point. Both sources are NULL if `points` has fewer than two elements.
 */
struct pareto_minima find_pareto_minima(const GArray *points);

#endif
