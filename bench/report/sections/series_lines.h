/* Draws series as chart lines. */
#ifndef REPORT_SECTIONS_SERIES_LINES_H
#define REPORT_SECTIONS_SERIES_LINES_H

#include "analysis/series.h"
#include "report/document.h"

#define SIZE_AXIS_LABEL "n (items)"

constexpr double BYTES_PER_MIB = 1 << 20;

/*
 * Assigns a palette index to each subject that has no fixed style, in order of first appearance in
 * `run`. Must be called before get_series_style() and add_series_line().
 */
void assign_palette_indices(struct document *document, const struct run *run);

/*
 * Returns the line style of `series`. A subject has the same color in all charts of a run, and a
 * variant configuration is dashed.
 */
struct line_style get_series_style(const struct document *document, const struct series *series);

/*
 * Adds an empty line with the label and style of `series` to `chart`, and returns the line.
 * Consecutive variants of one subject get different dash patterns.
 */
struct chart_line *add_series_line(const struct document *document, struct chart *chart,
                                   const struct series *series);

/*
 * Adds a point to `line` for each size of `series`: `metric` multiplied by `scale`. Appends the
 * sizes whose measurement was skipped or failed to `line->missing_x`.
 */
void plot_series_metric(struct chart *chart, struct chart_line *line, const struct series *series,
                        enum metric_id metric, double scale);

#endif
