#include "report/chart/layout.h"

#include "report/chart/plot_elements.h"
#include "report/chart/scatter.h"

constexpr int CHARACTER_WIDTH = 9;
constexpr int LEFT_MARGIN = 96;
constexpr int MAX_LEGEND_LABEL_LENGTH = 30;
constexpr int PANEL_TITLE_HEIGHT = 24;
constexpr int PANEL_CAPTION_HEIGHT = 18;
constexpr int PANEL_AXIS_HEIGHT = 36;

/*
 * Returns the width in pixels of the longest line label of `chart`, truncated to `max_length`
 * characters.
 */
static double compute_label_width(const struct chart *chart, size_t max_length)
{
    size_t length = 0;
    for (size_t i = 0; i < chart->lines->len; i++)
        length = MAX(length, (size_t)g_utf8_strlen(chart_get_line(chart, i)->label, -1));
    return CHARACTER_WIDTH * (double)MIN(length, max_length);
}

static void emit_baseline(struct canvas *canvas)
{
    const double baseline = canvas->chart->baseline;
    if (baseline == 0)
        return;
    if (canvas->chart->kind == CHART_ROWS)
        gnuplot_append_source(
            canvas->script,
            "set arrow from %g,graph 0 to %g,graph 1 nohead lc rgb '#555555' dt 2\n", baseline,
            baseline);
    else
        gnuplot_append_source(
            canvas->script,
            "set arrow from graph 0,first %g to graph 1,first %g nohead lc rgb '#555555' dt 2\n",
            baseline, baseline);
}

static void emit_legend(struct canvas *canvas, double left)
{
    for (size_t i = 0; i < canvas->chart->lines->len; i++) {
        const struct chart_line *line = chart_get_line(canvas->chart, i);
        const double y = canvas->plot_top + 12 + 29 * (double)i;
        const double screen_y = 1 - y / canvas->height;
        /*
         * `line_width` alternates, because gnuplot merges adjacent legend entries of equal color
         * and width, and drops the dash pattern of the second.
         */
        const char *line_width = i % 2 ? "2.2" : "2.21";
        gnuplot_append_source(
            canvas->script,
            "set arrow from screen %.4f,%.4f to screen %.4f,%.4f nohead lw %s dt %d lc rgb '%s'\n",
            left / CHART_WIDTH, screen_y, (left + 40) / CHART_WIDTH, screen_y, line_width,
            line->style.dash, line->style.colour);
        if (canvas->chart->kind == CHART_LINES)
            gnuplot_append_source(
                canvas->script,
                "set label '' at screen %.4f,%.4f point pt %d ps 0.7 lw 1.6 lc rgb '%s'\n",
                (left + 20) / CHART_WIDTH, screen_y, line->style.marker, line->style.colour);
        canvas_add_label(canvas, line->label, MAX_LEGEND_LABEL_LENGTH, left + 48, y, "");
    }
}

static void emit_single_plot(struct canvas *canvas)
{
    const struct chart *chart = canvas->chart;
    const bool is_scatter = chart->kind == CHART_SCATTER;
    const double right_margin =
        is_scatter ? 24 : 72 + compute_label_width(chart, MAX_LEGEND_LABEL_LENGTH);
    const double right = CHART_WIDTH - right_margin, height = is_scatter ? 420 : 360;
    canvas_begin(canvas, height);
    emit_data_blocks(canvas);
    canvas_set_plot_area(canvas, LEFT_MARGIN, right, canvas->plot_top, canvas->plot_bottom);
    canvas_set_axis(canvas, 'x', &canvas->ranges.x, 8);
    canvas_set_axis(canvas, 'y', &canvas->ranges.y, 9);
    canvas_add_axis_labels(canvas, LEFT_MARGIN, right, chart->x_label, chart->y_label);
    emit_baseline(canvas);
    if (is_scatter) {
        scatter_add_frontier(canvas);
        scatter_add_labels(canvas, right - LEFT_MARGIN, height);
    } else {
        emit_legend(canvas, right + 16);
    }
    gnuplot_append_source(canvas->script, "plot ");
    for (size_t i = 0; i < chart->lines->len; i++)
        emit_line_elements(canvas, i, is_scatter ? 1.4 : 1);
    emit_plot_end(canvas);
}

static bool is_bar_chart(const struct chart *chart)
{
    return chart->kind == CHART_SPIKES || chart->kind == CHART_SLOTS;
}

/*
 * Emits the elements common to all panels: the gnuplot data block $all, drawn in gray, and the
 * separators between boxes.
 */
static void emit_panel_background(struct canvas *canvas)
{
    constexpr int MAX_BACKGROUND_POINT_COUNT = 100;
    constexpr int MAX_SEPARATED_BOX_COUNT = 50;
    const struct chart *chart = canvas->chart;
    gnuplot_append_source(canvas->script, "$all << END\n");
    for (size_t i = 0; i < chart->lines->len; i++) {
        if (chart_get_line(chart, i)->points->len <= MAX_BACKGROUND_POINT_COUNT)
            emit_data_rows(canvas, i);
        gnuplot_append_source(canvas->script, "\n");
    }
    gnuplot_append_source(canvas->script, "END\n");
    if (chart->kind != CHART_SLOTS)
        return;
    gnuplot_append_source(canvas->script, "unset grid\n");
    const double max_y = canvas->ranges.y.high;
    for (int y = 1; max_y <= MAX_SEPARATED_BOX_COUNT && y < max_y; y++)
        gnuplot_append_source(
            canvas->script,
            "set arrow from graph 0.003,first %d to graph 1,first %d nohead front lc "
            "rgb '#ffffff'\n",
            y, y);
}

/* The geometry of a grid of panels. Lengths are in pixels, per panel. */
struct panel_grid {
    size_t column_count, row_count;
    double width, height, header_height;
    int font_size;
};

static struct panel_grid compute_panel_grid(const struct chart *chart)
{
    const size_t panel_count = chart->lines->len;
    struct panel_grid grid = {.column_count = MIN(panel_count, 2), .font_size = FONT_SIZE};
    double plot_height = 190;
    if (panel_count > 4) {
        grid.column_count = panel_count > 9 ? 4 : 3;
        grid.font_size = 14;
        plot_height = 150;
    }
    grid.row_count = (panel_count + grid.column_count - 1) / grid.column_count;
    grid.width = (double)(CHART_WIDTH - LEFT_MARGIN) / (double)grid.column_count;
    grid.header_height = PANEL_TITLE_HEIGHT + (is_bar_chart(chart) ? PANEL_CAPTION_HEIGHT : 0);
    grid.height = grid.header_height + (grid.row_count == 1 ? 330 : plot_height);
    return grid;
}

static void emit_panel(struct canvas *canvas, const struct panel_grid *grid, size_t index)
{
    struct gnuplot_script *script = canvas->script;
    const struct chart_line *line = chart_get_line(canvas->chart, index);
    const size_t row = index / grid->column_count, column = index % grid->column_count;
    const double x = LEFT_MARGIN + grid->width * (double)column;
    const double y = canvas->plot_top + grid->height * (double)row;
    canvas_set_plot_area(canvas, x, x + grid->width - 24, y + grid->header_height,
                         y + grid->height - PANEL_AXIS_HEIGHT);
    /* Only the first column shows the tick labels of the shared y axis. */
    gnuplot_append_source(script, "set ytics textcolor rgb '%s' font ',%d'\n",
                          column ? "#ffffff" : "#222222", column ? 1 : grid->font_size);

    const size_t max_length = (size_t)(1.6 * (grid->width - 10) / grid->font_size);
    g_autofree char *title_font = g_strdup_printf("font 'Arial Bold,%d'", grid->font_size);
    g_autofree char *caption_font = g_strdup_printf("font ',%d'", grid->font_size);
    canvas_add_label(canvas, line->label, max_length, x, y + 10, title_font);
    if (line->caption)
        canvas_add_label(canvas, line->caption, max_length, x, y + 11 + PANEL_CAPTION_HEIGHT,
                         caption_font);

    if (is_bar_chart(canvas->chart)) {
        gnuplot_append_source(script, "plot ");
        emit_bar_elements(canvas, index);
    } else {
        gnuplot_append_source(script,
                              "plot $all using 1:2 with lines lc rgb '#d4d4d4' notitle, \\\n");
        gnuplot_register_layer(script, (struct plot_layer){});
        emit_line_elements(canvas, index, 0.7);
    }
    emit_plot_end(canvas);
    gnuplot_append_source(script, "unset label\n");
}

/* Emits a grid of panels with shared axes, one for each line of `canvas->chart`. */
static void emit_panel_grid(struct canvas *canvas)
{
    const struct chart *chart = canvas->chart;
    const struct panel_grid grid = compute_panel_grid(chart);
    canvas_begin(canvas, (double)grid.row_count * grid.height - PANEL_AXIS_HEIGHT);
    emit_data_blocks(canvas);
    emit_panel_background(canvas);
    gnuplot_append_source(canvas->script, "set tics font ',%d'\nset multiplot\n", grid.font_size);
    canvas_set_axis(canvas, 'x', &canvas->ranges.x, grid.column_count > 2 ? 4 : 5);
    canvas_set_axis(canvas, 'y', &canvas->ranges.y, 5);
    canvas_add_axis_labels(canvas, LEFT_MARGIN, CHART_WIDTH, chart->x_label, chart->y_label);
    emit_baseline(canvas);
    for (size_t i = 0; i < chart->lines->len; i++)
        emit_panel(canvas, &grid, i);
    gnuplot_append_source(canvas->script, "unset multiplot\n");
}

static void emit_row_plot(struct canvas *canvas)
{
    constexpr int ROW_HEIGHT = 28;
    constexpr int MAX_ROW_LABEL_LENGTH = 50;
    struct gnuplot_script *script = canvas->script;
    const struct chart *chart = canvas->chart;
    const size_t row_count = chart->lines->len;
    const double left = 32 + compute_label_width(chart, MAX_ROW_LABEL_LENGTH),
                 right = CHART_WIDTH - 30;
    canvas_begin(canvas, ROW_HEIGHT * (double)row_count);
    emit_data_blocks(canvas);
    canvas_set_plot_area(canvas, left, right, canvas->plot_top, canvas->plot_bottom);
    canvas_set_axis(canvas, 'x', &canvas->ranges.y, 8);
    canvas_add_axis_labels(canvas, left, right, chart->y_label, nullptr);
    emit_baseline(canvas);
    gnuplot_append_source(script, "set yrange [%zu.5:-0.5]\nset ytics (", row_count - 1);
    for (size_t i = 0; i < row_count; i++) {
        gnuplot_append_text(script, chart_get_line(chart, i)->label, MAX_ROW_LABEL_LENGTH);
        gnuplot_append_source(script, "%zu%s", i, i + 1 < row_count ? ", " : ")\n");
    }
    gnuplot_append_source(script, "plot ");
    for (size_t i = 0; i < row_count; i++)
        emit_line_elements(canvas, i, 1.2);
    emit_plot_end(canvas);
}

struct gnuplot_script chart_build_script(const struct chart *chart)
{
    struct gnuplot_script script;
    gnuplot_script_init(&script);
    struct canvas canvas = {
        .script = &script, .chart = chart, .ranges = compute_chart_ranges(chart)};
    const bool has_too_many_lines =
        chart->kind != CHART_SCATTER && chart->lines->len > CHART_MAX_OVERLAID_LINES;
    if (chart->kind == CHART_ROWS)
        emit_row_plot(&canvas);
    else if (is_bar_chart(chart) || has_too_many_lines)
        emit_panel_grid(&canvas);
    else
        emit_single_plot(&canvas);
    gnuplot_append_source(&script,
                          "set terminal unknown\n"); /* Changing the terminal ends the SVG. */
    return script;
}
