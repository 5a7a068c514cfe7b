#include "report/chart/plot_elements.h"

#include <math.h>

void emit_data_rows(struct canvas *canvas, size_t index)
{
    const struct chart_line *line = chart_get_line(canvas->chart, index);
    for (size_t i = 0; i < line->points->len; i++) {
        const struct chart_point *point = chart_line_get_point(line, i);
        gnuplot_append_source(canvas->script, "%.9g %.9g %.9g %.9g %zu %.9g\n", point->x,
                              point->y.median, point->y.low, point->y.high, index, point->overlay);
    }
}

void emit_data_blocks(struct canvas *canvas)
{
    /* A missing point is marked just below the top of the y axis. */
    const struct axis_range y = canvas->ranges.y;
    const double missing_y = y.is_log ? y.high / pow(y.high / y.low, 0.02) : y.high * 0.98;
    for (size_t i = 0; i < canvas->chart->lines->len; i++) {
        const GArray *missing_x = chart_get_line(canvas->chart, i)->missing_x;
        gnuplot_append_source(canvas->script, "$line%zu << END\n", i);
        emit_data_rows(canvas, i);
        gnuplot_append_source(canvas->script, "END\n$missing%zu << END\n", i);
        for (size_t j = 0; j < missing_x->len; j++)
            gnuplot_append_source(canvas->script, "%.9g %.9g 0 0 %zu\n",
                                  g_array_index(missing_x, double, j), missing_y, i);
        gnuplot_append_source(canvas->script, "END\n");
    }
}

/*
 * Emits one plot element for line `index`. `columns` and `style` are the arguments of gnuplot's
 * `using` and `with`.
 */
static void emit_plot_element(struct canvas *canvas, size_t index, const char *columns,
                              const char *style, const char *colour)
{
    gnuplot_append_source(canvas->script, "$line%zu using %s with %s lc rgb '%s' notitle, \\\n",
                          index, columns, style, colour);
    gnuplot_register_layer(canvas->script,
                           (struct plot_layer){.line = chart_get_line(canvas->chart, index)});
}

void emit_bar_elements(struct canvas *canvas, size_t index)
{
    const char *colour = chart_get_line(canvas->chart, index)->style.colour;
    if (canvas->chart->kind == CHART_SPIKES) {
        emit_plot_element(canvas, index, "1:2", "impulses lw 1.6", colour);
        emit_plot_element(canvas, index, "1:6", "lines lw 2.6", "#000000");
    } else {
        emit_plot_element(canvas, index, "1:2:(0.86)", "boxes fill solid 1 noborder", "#d0d0d0");
        emit_plot_element(canvas, index, "1:6:(0.86)", "boxes fill solid 1 noborder", colour);
    }
}

void emit_line_elements(struct canvas *canvas, size_t index, double marker_scale)
{
    struct gnuplot_script *script = canvas->script;
    const struct chart_line *line = chart_get_line(canvas->chart, index);
    const struct line_style style = line->style;
    const enum chart_kind kind = canvas->chart->kind;
    const char *columns = kind == CHART_ROWS ? "2:5" : "1:2";
    if (line->missing_x->len) {
        gnuplot_append_source(
            script, "$missing%zu using %s with points pt 2 ps %g lw 2 lc rgb '%s' notitle, \\\n",
            index, columns, 0.8 * marker_scale, style.colour);
        gnuplot_register_layer(script, (struct plot_layer){.line = line});
    }
    if (!line->points->len)
        return;

    /*
     * The stroke width increases with `overlap_count`, so that the line remains visible beneath
     * lines that are drawn later.
     */
    const double width_scale = 1 + 1.1 * (double)MIN(line->overlap_count, 2);
    if (kind == CHART_LINES || kind == CHART_STEPS) {
        g_autofree char *stroke =
            g_strdup_printf("lines lw %g dt %d", 2.2 * width_scale, style.dash);
        emit_plot_element(canvas, index, columns, stroke, style.colour);
    }
    if (kind == CHART_STEPS)
        return;
    if (kind == CHART_ROWS)
        emit_plot_element(canvas, index, "2:5:3:4", "xerrorbars pt -1", style.colour);
    else
        emit_plot_element(canvas, index, "1:2:3:4", "yerrorbars pt -1", style.colour);
    gnuplot_append_source(
        script, "$line%zu using %s with points pt %d ps %g lw 1.6 lc rgb '%s' notitle, \\\n", index,
        columns, style.marker, 0.65 * marker_scale * sqrt(width_scale), style.colour);
    gnuplot_register_layer(script, (struct plot_layer){.line = line, .has_markers = true});
}

void emit_plot_end(struct canvas *canvas)
{
    gnuplot_append_source(canvas->script, "NaN notitle\n");
    gnuplot_register_layer(canvas->script, (struct plot_layer){});
}
