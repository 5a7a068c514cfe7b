#include "report/chart/axis_range.h"

#include <math.h>

static void extend_axis_range(struct axis_range *range, double value)
{
    if (value > 0 || !range->is_log) {
        range->low = fmin(range->low, value);
        range->high = fmax(range->high, value);
    }
}

static void add_axis_margin(struct axis_range *range, double margin_fraction)
{
    if (range->low > range->high) /* The range is empty. */
        range->low = range->high = 1;
    if (range->is_log) {
        const double factor = fmax(1.08, pow(range->high / range->low, margin_fraction));
        range->low /= factor;
        range->high *= factor;
    } else {
        /* `range->low` is near 0, so that distances from the origin are proportional to values. */
        const double margin = fmax(range->high, 1e-9) * margin_fraction;
        range->low = -margin / 3;
        range->high += margin;
    }
}

struct chart_ranges compute_chart_ranges(const struct chart *chart)
{
    static const double x_margin = 0.03;
    static const double scatter_x_margin = 0.15;
    static const double y_margin = 0.07;
    struct axis_range x = {INFINITY, -INFINITY, chart->is_x_log};
    struct axis_range y = {INFINITY, -INFINITY, chart->is_y_log};
    for (size_t i = 0; i < chart->lines->len; i++) {
        const struct chart_line *line = chart_get_line(chart, i);
        for (size_t j = 0; j < line->points->len; j++) {
            const struct chart_point *point = chart_line_get_point(line, j);
            extend_axis_range(&x, point->x);
            extend_axis_range(&y, point->y.low);
            extend_axis_range(&y, point->y.high);
        }
        for (size_t j = 0; j < line->missing_x->len; j++)
            extend_axis_range(&x, g_array_index(line->missing_x, double, j));
    }
    if (chart->baseline != 0)
        extend_axis_range(&y, chart->baseline);
    add_axis_margin(&x, chart->kind == CHART_SCATTER ? scatter_x_margin : x_margin);
    add_axis_margin(&y, y_margin);
    if (chart->kind == CHART_SLOTS) { /* The axes end at the edges of the boxes. */
        x = (struct axis_range){.low = 0.5, .high = floor(x.high / (1 + x_margin) + 0.5) + 0.5};
        y.low = 0;
    }
    return (struct chart_ranges){x, y};
}

double axis_range_normalize_value(const struct axis_range *range, double value)
{
    return range->is_log ? log(value / range->low) / log(range->high / range->low)
                         : (value - range->low) / (range->high - range->low);
}
