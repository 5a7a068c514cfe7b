/*
 * Emits a chart's data blocks, and the elements of gnuplot's plot command that draw them. A data
 * block's columns are 1: x, 2: median, 3: low, 4: high, 5: line index and 6: overlay.
 */
#ifndef REPORT_CHART_PLOT_ELEMENTS_H
#define REPORT_CHART_PLOT_ELEMENTS_H

#include "report/chart/canvas.h"

/* Emits one data row for each point of line `index`. */
void emit_data_rows(struct canvas *canvas, size_t index);

/* Defines the data blocks $lineN and $missingN for each line N. */
void emit_data_blocks(struct canvas *canvas);

/* Continues a plot command with the curve, error bars and markers of line `index`. */
void emit_line_elements(struct canvas *canvas, size_t index, double marker_scale);

/* Continues a plot command with line `index` of a CHART_SPIKES or CHART_SLOTS chart. */
void emit_bar_elements(struct canvas *canvas, size_t index);

/* Ends a plot command with an invisible element, which also keeps a plot with no points valid. */
void emit_plot_end(struct canvas *canvas);

#endif
