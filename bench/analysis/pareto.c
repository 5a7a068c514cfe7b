#include "analysis/pareto.h"

#include "analysis/statistics.h"

#include <math.h>

static int compare_pareto_points(const void *a, const void *b)
{
    const struct pareto_point *first = a, *second = b;
    if (first->x != second->x)
        return first->x < second->x ? -1 : 1;
    return (first->y > second->y) - (first->y < second->y);
}

GArray *compute_pareto_frontier(const GArray *points, double min_improvement)
{
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(struct pareto_point));
    for (size_t i = 0; i < points->len; i++) {
        const struct pareto_point point = g_array_index(points, struct pareto_point, i);
        if (!isnan(point.x) && !isnan(point.y))
            g_array_append_val(sorted, point);
    }
    g_array_sort(sorted, compare_pareto_points); /* A stable sort. */

    GArray *frontier = g_array_new(false, false, sizeof(struct pareto_point));
    double previous_y = INFINITY;
    for (size_t i = 0; i < sorted->len; i++) {
        const struct pareto_point point = g_array_index(sorted, struct pareto_point, i);
        if (point.y < previous_y && point.y * min_improvement <= previous_y) {
            g_array_append_val(frontier, point);
            previous_y = point.y;
        }
    }
    return frontier;
}

struct pareto_minima find_pareto_minima(const GArray *points)
{
    if (points->len < 2)
        return (struct pareto_minima){};
    struct value_range x_range = {}, y_range = {};
    for (size_t i = 0; i < points->len; i++) {
        const struct pareto_point *point = &g_array_index(points, struct pareto_point, i);
        value_range_add_value(&x_range, point->x, point->source);
        value_range_add_value(&y_range, point->y, point->source);
    }
    return (struct pareto_minima){.x_source = x_range.min_source, .y_source = y_range.min_source};
}
