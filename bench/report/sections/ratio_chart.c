#include "report/sections/ratio_chart.h"

#include "report/text.h"

static const struct line_style verdict_styles[] = {[VERDICT_SAME] = {"#777777", 6, 1},
                                                   [VERDICT_SLOWER] = {"#d55e00", 9, 1},
                                                   [VERDICT_FASTER] = {"#0072b2", 11, 1},
                                                   [VERDICT_INCONCLUSIVE] = {"#777777", 6, 1}};

struct chart *ratio_chart_new(const char *name, const char *description, const char *ratio_label)
{
    struct chart *chart = chart_new(name, description, CHART_ROWS, "", ratio_label);
    chart->is_y_log = true;
    chart->baseline = 1;
    g_string_assign(chart->note,
                    "Warm times: the median pair of samples, with its 95% interval. Triangles are "
                    "confirmed differences; circles are not. ");
    return chart;
}

void ratio_chart_add_case(struct chart *chart, const char *case_name,
                          const struct paired_test *test)
{
    struct chart_line *line =
        chart_add_line(chart, case_name, nullptr, verdict_styles[test->verdict]);
    chart_add_point(chart, line, 1, test->ratio);
}

void add_ratio_chart(struct document *document, struct chart *chart, const char *head_label,
                     const struct verdict_counts *counts)
{
    chart_set_title(chart,
                    "%s is clearly faster in %zu of %zu timed case%s, and clearly slower in %zu",
                    head_label, counts->by_verdict[VERDICT_FASTER], counts->timed_count,
                    get_plural_suffix(counts->timed_count), counts->by_verdict[VERDICT_SLOWER]);
    document_add_chart(document, chart);
}
