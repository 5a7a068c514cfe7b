/* The annotations of a scatter chart. */
#ifndef REPORT_CHART_SCATTER_H
#define REPORT_CHART_SCATTER_H

#include "report/chart/canvas.h"

/*
 * Returns a new array with a struct pareto_point for each line of `chart` that has a point. Each
 * element's `source` is its line.
 */
GArray *scatter_collect_points(const struct chart *chart);

/* Connects the points of the Pareto frontier of `canvas->chart`, from left to right. */
void scatter_add_frontier(struct canvas *canvas);

/*
 * Labels each point of `canvas->chart`, avoiding overlaps with markers and other labels if
 * possible. `width` and `height` are the size of the plot area, in pixels.
 */
void scatter_add_labels(struct canvas *canvas, double width, double height);

#endif
