#include "report/chart/chart.h"

#include "util/intern.h"

#include <math.h>
#include <string.h>

static void free_chart_line(void *element)
{
    struct chart_line *line = element;
    g_free(line->label);
    g_free(line->caption);
    g_ptr_array_unref(line->subjects);
    g_array_unref(line->points);
    g_array_unref(line->missing_x);
    g_free(line);
}

struct chart *chart_new(const char *name, const char *description, enum chart_kind kind,
                        const char *x_label, const char *y_label)
{
    struct chart *chart = g_new(struct chart, 1);
    *chart = (struct chart){.name = g_strdup(name),
                            .title = g_strdup(description),
                            .description = g_strdup(description),
                            .x_label = x_label,
                            .y_label = y_label,
                            .kind = kind,
                            .lines = g_ptr_array_new_with_free_func(free_chart_line),
                            .note = g_string_new(nullptr),
                            .svg = g_string_new(nullptr)};
    return chart;
}

void chart_free(struct chart *chart)
{
    g_free(chart->name);
    g_free(chart->title);
    g_free(chart->description);
    g_ptr_array_unref(chart->lines);
    g_string_free(chart->note, true);
    g_string_free(chart->svg, true);
    g_free(chart);
}

char *chart_get_path(const struct chart *chart)
{
    return g_strdup_printf("charts/%s.svg", chart->name);
}

void chart_set_title(struct chart *chart, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(chart->title);
    chart->title = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

struct chart_line *chart_add_line(struct chart *chart, const char *label, const char *subject_label,
                                  struct line_style style)
{
    struct chart_line *line = g_new(struct chart_line, 1);
    *line = (struct chart_line){.label = g_strdup(label),
                                .subjects = g_ptr_array_new(),
                                .style = style,
                                .points = g_array_new(false, false, sizeof(struct chart_point)),
                                .missing_x = g_array_new(false, false, sizeof(double))};
    if (subject_label)
        g_ptr_array_add(line->subjects, (void *)intern_string(subject_label));
    g_ptr_array_add(chart->lines, line);
    return line;
}

void chart_add_point(struct chart *chart, struct chart_line *line, double x, struct estimate y)
{
    static const char zero_note[] = "Zeros are left off the log axis. ";
    if (!isfinite(x) || !isfinite(y.median) || !isfinite(y.high))
        return;
    if ((chart->is_x_log && x <= 0) || (chart->is_y_log && y.median <= 0)) {
        if (!strstr(chart->note->str, zero_note))
            g_string_append(chart->note, zero_note);
        return;
    }
    if (chart->is_y_log && y.low <= 0)
        y.low = y.median;
    const struct chart_point point = {.x = x, .y = y};
    g_array_append_val(line->points, point);
}
