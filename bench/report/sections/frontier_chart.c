#include "report/sections/frontier_chart.h"

#include "analysis/pareto.h"
#include "report/chart/scatter.h"
#include "report/sections/notes.h"

static void set_frontier_title(struct chart *chart, const char *cost_name)
{
    g_autoptr(GArray) points = scatter_collect_points(chart);
    const struct pareto_minima minima = find_pareto_minima(points);
    const struct chart_line *fastest = minima.y_source, *lowest_cost = minima.x_source;
    if (!fastest)
        return;
    if (fastest == lowest_cost)
        chart_set_title(chart, "%s took the least time, with the least %s", fastest->label,
                        cost_name);
    else
        chart_set_title(chart, "%s took the least time, and %s had the least %s", fastest->label,
                        lowest_cost->label, cost_name);
}

void add_frontier_chart(struct document *document, struct chart *chart, const char *cost_name)
{
    set_frontier_title(chart, cost_name);
    chart->is_y_log = true;
    g_string_prepend(chart->note,
                     "Lower left is better. The grey line joins those that nothing beats on "
                     "both. " SAMPLE_RANGE_NOTE POLICY_TIMING_NOTE);
    document_add_chart(document, chart);
}
