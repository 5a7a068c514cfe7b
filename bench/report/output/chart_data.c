#include "report/output/chart_data.h"

#include "results/json_text.h"

#include <jansson.h>

/* Returns `text` as a JSON string, which is empty if `text` is NULL. */
static json_t *encode_json_string(const char *text)
{
    g_autofree char *valid_text = g_utf8_make_valid(text ? text : "", -1);
    return json_string(valid_text);
}

static json_t *encode_chart_line(const struct chart_line *line)
{
    json_t *subjects = json_array(), *points = json_array(), *missing = json_array();
    for (size_t i = 0; i < line->subjects->len; i++)
        json_array_append_new(subjects, encode_json_string(line->subjects->pdata[i]));
    for (size_t i = 0; i < line->points->len; i++) {
        const struct chart_point *point = chart_line_get_point(line, i);
        json_array_append_new(points, json_pack("[fffff]", point->x, point->y.median, point->y.low,
                                                point->y.high, point->overlay));
    }
    for (size_t i = 0; i < line->missing_x->len; i++)
        json_array_append_new(missing, json_real(g_array_index(line->missing_x, double, i)));
    return json_pack("{so so so ss si si si so so}", "label", encode_json_string(line->label),
                     "caption", encode_json_string(line->caption), "subjects", subjects, "colour",
                     line->style.colour, "marker", line->style.marker, "dash", line->style.dash,
                     "covered", (int)line->overlap_count, "points", points, "missing", missing);
}

void append_chart_data(GString *output, const GPtrArray *charts, size_t first_page_index)
{
    static const char *const kind_names[] = {[CHART_LINES] = "lines",   [CHART_STEPS] = "steps",
                                             [CHART_ROWS] = "rows",     [CHART_SCATTER] = "scatter",
                                             [CHART_SPIKES] = "spikes", [CHART_SLOTS] = "slots"};
    const struct chart *chart = charts->pdata[first_page_index];
    json_t *lines = json_array();
    for (size_t page = 0; page < chart->page_count; page++) {
        const GPtrArray *page_lines =
            ((const struct chart *)charts->pdata[first_page_index + page])->lines;
        for (size_t i = 0; i < page_lines->len; i++)
            json_array_append_new(lines, encode_chart_line(page_lines->pdata[i]));
    }
    json_auto_t *data =
        json_pack("{ss s{ss sb} s{ss sb} sf so}", "kind", kind_names[chart->kind], "x", "label",
                  chart->x_label, "log", chart->is_x_log, "y", "label", chart->y_label, "log",
                  chart->is_y_log, "baseline", chart->baseline, "lines", lines);
    g_autofree char *escaped = format_json(data, JSON_COMPACT | JSON_REAL_PRECISION(10));
    g_autoptr(GString) text = g_string_new(escaped);
    g_string_replace(text, "<", "\\u003c", 0); /* A label must not close the <script> element. */
    g_string_append_printf(output, "<script type=\"application/json\">%s</script>\n", text->str);
}
