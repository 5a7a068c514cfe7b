/* Emits a chart's titles, notes, margins and axes. All coordinates are pixels from the top left. */
#ifndef REPORT_CHART_CANVAS_H
#define REPORT_CHART_CANVAS_H

#include "report/chart/axis_range.h"
#include "report/chart/gnuplot_script.h"

/* The width of a presentation slide, and a font size that is legible on one. */
constexpr int CHART_WIDTH = 960;
constexpr int FONT_SIZE = 17;

struct canvas {
    struct gnuplot_script *script;
    const struct chart *chart;
    struct chart_ranges ranges;
    double height;
    double plot_top, plot_bottom;
};

/*
 * Starts the SVG, and emits the title, description and note of `canvas->chart`. Sets `height`,
 * `plot_top` and `plot_bottom` of `canvas` for a plot area of `plot_height` pixels.
 */
void canvas_begin(struct canvas *canvas, double plot_height);

void canvas_set_plot_area(struct canvas *canvas, double left, double right, double top,
                          double bottom);

/* Emits `range` and up to about `max_tick_count` ticks for `axis`, which is 'x' or 'y'. */
void canvas_set_axis(struct canvas *canvas, char axis, const struct axis_range *range,
                     double max_tick_count);

/* Centers `x_label` between `left` and `right`. `y_label` may be NULL. */
void canvas_add_axis_labels(struct canvas *canvas, double left, double right, const char *x_label,
                            const char *y_label);

/*
 * Emits a label at (`x`, `y`) with `text`, truncated to `max_length` characters. `options` is
 * appended to gnuplot's `set label` command.
 */
void canvas_add_label(struct canvas *canvas, const char *text, size_t max_length, double x,
                      double y, const char *options);

#endif
