/* The color, marker and dash pattern of a chart line. */
#ifndef REPORT_CHART_LINE_STYLE_H
#define REPORT_CHART_LINE_STYLE_H

#include <stddef.h>

/* Values of a line style's `dash`, in gnuplot's numbering. */
constexpr int DASH_SOLID = 1;
constexpr int DASH_FIRST_PATTERN = 2;
constexpr int DASH_PATTERN_COUNT = 4;

struct line_style {
    const char *colour; /* As #rrggbb. */
    int marker, dash;   /* gnuplot's point type and dash type. */
};

/* Returns the style at `index` in a cyclic palette, for a line that has no fixed style. */
struct line_style get_palette_line_style(size_t index);

/*
 * Sets `style` from data/report/line_styles.ini. Returns false if the policy `name` is not listed
 * there.
 */
bool find_policy_line_style(const char *name, struct line_style *style);

/*
 * Returns a variant of `style` for another configuration of the same subject: dashed, with an
 * inverted fill.
 */
struct line_style line_style_make_variant(struct line_style style);

#endif
