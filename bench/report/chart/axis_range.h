/* The interval that each axis of a chart covers. */
#ifndef REPORT_CHART_AXIS_RANGE_H
#define REPORT_CHART_AXIS_RANGE_H

#include "report/chart/chart.h"

struct axis_range {
    double low, high;
    bool is_log;
};

struct chart_ranges {
    struct axis_range x, y;
};

/*
 * Returns ranges that contain every point, error bar and reference line of `chart`, with a margin.
 */
struct chart_ranges compute_chart_ranges(const struct chart *chart);

/* Returns the position of `value` in `range`: 0 at `range->low`, and 1 at `range->high`. */
double axis_range_normalize_value(const struct axis_range *range, double value);

#endif
