/*
 * A gnuplot script under construction. The script never contains a user's text: it contains a
 * placeholder, which svg.c replaces in gnuplot's output.
 */
#ifndef REPORT_CHART_GNUPLOT_SCRIPT_H
#define REPORT_CHART_GNUPLOT_SCRIPT_H

#include "report/chart/chart.h"

/* One element of a plot command, which becomes one <g> element in the SVG. */
struct plot_layer {
    const struct chart_line *line; /* NULL for a background. */
    bool has_markers; /* True if the layer draws one marker for each point of `line`, in order. */
};

struct gnuplot_script {
    GString *source;
    GPtrArray *texts; /* Text N has the placeholder ~N~, padded with x to the text's length. */
    GArray *layers;   /* Of struct plot_layer. */
};

void gnuplot_script_init(struct gnuplot_script *script);
void gnuplot_script_clear(struct gnuplot_script *script);

void gnuplot_append_source(struct gnuplot_script *script, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/*
 * Appends to `script` a quoted placeholder for `text`, which is truncated to `max_length`
 * characters.
 */
void gnuplot_append_text(struct gnuplot_script *script, const char *text, size_t max_length);

/*
 * Appends `layer` to `script->layers`. Must be called once for each element of a plot command, in
 * order.
 */
void gnuplot_register_layer(struct gnuplot_script *script, struct plot_layer layer);

#endif
