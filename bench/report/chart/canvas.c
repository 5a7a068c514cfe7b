#include "report/chart/canvas.h"

#include "report/text.h"

#include <math.h>
#include <string.h>

constexpr int PADDING = 18;
constexpr int X_AXIS_HEIGHT = 68;

struct text_style {
    size_t max_line_length;
    double line_height;
    const char *options;
};

/* Each `max_line_length` is sized for DejaVu, the wider fallback font on systems without Arial. */
static const struct text_style title_style = {68, 28, "font 'Arial Bold,22'"};
static const struct text_style description_style = {100, 23, "textcolor rgb '#444444'"};
static const struct text_style note_style = {122, 19, "font ',14' textcolor rgb '#555555'"};

void canvas_add_label(struct canvas *canvas, const char *text, size_t max_length, double x,
                      double y, const char *options)
{
    gnuplot_append_source(canvas->script, "set label ");
    gnuplot_append_text(canvas->script, text, max_length);
    gnuplot_append_source(canvas->script, "at screen %.4f,%.4f %s\n", x / CHART_WIDTH,
                          1 - y / canvas->height, options);
}

static double compute_paragraph_height(const char *text, const struct text_style *style)
{
    g_auto(GStrv) lines = wrap_text(text, style->max_line_length);
    return style->line_height * g_strv_length(lines);
}

static void emit_wrapped_paragraph(struct canvas *canvas, const char *text,
                                   const struct text_style *style, double top)
{
    g_auto(GStrv) lines = wrap_text(text, style->max_line_length);
    for (size_t i = 0; lines[i]; i++)
        canvas_add_label(canvas, lines[i], style->max_line_length, PADDING,
                         top + style->line_height * ((double)i + 0.5), style->options);
}

void canvas_begin(struct canvas *canvas, double plot_height)
{
    const struct chart *chart = canvas->chart;
    g_autoptr(GString) description =
        g_string_new(strcmp(chart->title, chart->description) == 0 ? "" : chart->description);
    if (chart->page_count > 1)
        g_string_append_printf(description, " (%zu of %zu)", chart->page_index + 1,
                               chart->page_count);

    const double title_top = PADDING / 2.0;
    const double description_top = title_top + compute_paragraph_height(chart->title, &title_style);
    canvas->plot_top =
        description_top + compute_paragraph_height(description->str, &description_style) + PADDING;
    canvas->plot_bottom = canvas->plot_top + plot_height;
    const double note_top = canvas->plot_bottom + X_AXIS_HEIGHT;
    canvas->height = note_top + compute_paragraph_height(chart->note->str, &note_style) + 8;

    /* The background is opaque, so that the chart is legible on a dark page too. */
    gnuplot_append_source(
        canvas->script,
        "reset\nset terminal svg size %d,%.0f dynamic noenhanced font 'Arial,%d' "
        "background '#ffffff'\nset output\n"
        "set border 3 lc rgb '#555555'\nset tics nomirror out scale 0.5,0 textcolor rgb '#222222'\n"
        "set grid xtics ytics lt 1 lc rgb '#e8e8e8'\nunset key\nset errorbars 0.6\n"
        "set pointintervalbox 0\nset xtics offset 0,0.4\n",
        CHART_WIDTH, canvas->height, FONT_SIZE);
    emit_wrapped_paragraph(canvas, chart->title, &title_style, title_top);
    emit_wrapped_paragraph(canvas, description->str, &description_style, description_top);
    emit_wrapped_paragraph(canvas, chart->note->str, &note_style, note_top);
}

void canvas_set_plot_area(struct canvas *canvas, double left, double right, double top,
                          double bottom)
{
    gnuplot_append_source(canvas->script,
                          "set lmargin at screen %.4f\nset rmargin at screen %.4f\n"
                          "set tmargin at screen %.4f\nset bmargin at screen %.4f\n",
                          left / CHART_WIDTH, right / CHART_WIDTH, 1 - top / canvas->height,
                          1 - bottom / canvas->height);
}

void canvas_add_axis_labels(struct canvas *canvas, double left, double right, const char *x_label,
                            const char *y_label)
{
    canvas_add_label(canvas, x_label, 100, (left + right) / 2, canvas->plot_bottom + 48, "center");
    if (y_label)
        canvas_add_label(canvas, y_label, 70, PADDING + 4,
                         (canvas->plot_top + canvas->plot_bottom) / 2, "center rotate by 90");
}

/* Emits a tick at `value`, labeled with an SI prefix: 250, 5k, 1.5M. */
static void emit_axis_tick(struct gnuplot_script *script, double value)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t prefix_index = 0;
    double mantissa = value;
    for (; mantissa >= 999.5 && prefix_index + 1 < G_N_ELEMENTS(prefixes); prefix_index++)
        mantissa /= 1000;
    gnuplot_append_source(script, "'%g%s' %.9g, ", mantissa, prefixes[prefix_index], value);
}

/*
 * Emits ticks from 0 at an interval of 1, 2 or 5 times a power of ten, such that at most
 * `max_tick_count` intervals reach `range->high`.
 */
static void emit_linear_ticks(struct gnuplot_script *script, const struct axis_range *range,
                              double max_tick_count)
{
    double interval = pow(10, floor(log10(range->high / max_tick_count)));
    for (int i = 0; range->high / interval > max_tick_count; i++)
        interval *= i == 1 ? 2.5 : 2;
    for (int i = 0; i <= max_tick_count; i++)
        emit_axis_tick(script, i * interval);
}

/*
 * Returns a 0-terminated array of the tick mantissas within one decade: the densest that yields
 * fewer than `max_tick_count` ticks over `decade_count` decades, or only 1 if none does.
 */
static const double *select_decade_ticks(double decade_count, double max_tick_count)
{
    static const double finest[] = {1, 1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9, 0};
    static const double fine[] = {1, 1.5, 2, 3, 5, 7, 0};
    static const double coarse[] = {1, 2, 5, 0};
    static const double coarsest[] = {1, 0};
    if (decade_count * 18 < max_tick_count)
        return finest;
    if (decade_count * 7 < max_tick_count)
        return fine;
    return decade_count * 3 < max_tick_count ? coarse : coarsest;
}

static void emit_log_ticks(struct gnuplot_script *script, const struct axis_range *range,
                           double max_tick_count)
{
    const double decade_count = log10(range->high / range->low);
    const double *mantissas = select_decade_ticks(decade_count, max_tick_count);
    const int stride = (int)ceil(decade_count / max_tick_count);
    const int max_exponent = (int)ceil(log10(range->high));
    for (int exponent = (int)floor(log10(range->low)); exponent <= max_exponent;
         exponent += stride) {
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): each array is terminated by 0.
        for (const double *mantissa = mantissas; *mantissa != 0; mantissa++)
            emit_axis_tick(script, *mantissa * pow(10, exponent));
    }
}

void canvas_set_axis(struct canvas *canvas, char axis, const struct axis_range *range,
                     double max_tick_count)
{
    struct gnuplot_script *script = canvas->script;
    gnuplot_append_source(script, "set %crange [%.9g:%.9g]\n", axis, range->low, range->high);
    if (range->is_log)
        gnuplot_append_source(script, "set logscale %c\n", axis);
    gnuplot_append_source(script, "set %ctics (", axis);
    if (range->is_log)
        emit_log_ticks(script, range, max_tick_count);
    else
        emit_linear_ticks(script, range, max_tick_count);
    gnuplot_append_source(script, "'' %.9g)\n",
                          2 * range->high); /* An invisible tick ends the list. */
}
