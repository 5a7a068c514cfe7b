/* Chart titles that state a maximum and a minimum. */
#ifndef REPORT_SECTIONS_EXTREMES_TITLE_H
#define REPORT_SECTIONS_EXTREMES_TITLE_H

#include "analysis/series.h"
#include "report/chart/chart.h"

/* The parts of a phrase such as "takes 7 ns per op". */
struct value_phrase {
    const char *verb; /* For example, "takes". */
    struct short_string (*format_value)(double value);
    const char *unit;   /* For example, " ns". Follows both values. */
    const char *suffix; /* For example, " per op". Follows only the maximum. */
};

/*
 * Sets the title of `chart` to "PREFIX, b takes 7 ns per op, and a 2 ns". The sources of `range`
 * must be series, which `format_label` names. Does nothing if `range` is empty.
 */
void set_min_max_chart_title(struct chart *chart, const char *prefix,
                             const struct value_range *range,
                             const char *(*format_label)(const struct series *series),
                             const struct value_phrase *phrase);

#endif
