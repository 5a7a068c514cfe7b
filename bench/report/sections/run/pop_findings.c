#include "report/sections/run/pop_findings.h"

#include "analysis/core_operations.h"
#include "report/sections/notes.h"
#include "report/sections/series_labels.h"
#include "report/sections/series_lines.h"

#include <string.h>

static const struct {
    const char *sentence_start, *predicate;
} complexity_phrases[COMPLEXITY_UNKNOWN] = {
    [COMPLEXITY_DECREASING] = {"Time", "falls as n grows"},
    [COMPLEXITY_CONSTANT] = {"O(1): time", "stays flat as n grows"},
    [COMPLEXITY_SUBLINEAR] = {"Time", "grows less than linearly at these sizes"},
    [COMPLEXITY_LINEAR] = {"O(n): time", "grows about linearly with n"},
    [COMPLEXITY_SUPERLINEAR] = {"Time", "grows faster than linearly with n"},
};

static struct short_string format_power_of_n(double exponent)
{
    struct short_string power;
    g_snprintf(power.text, sizeof power.text, "n^%.2f", exponent);
    return power;
}

/*
 * Appends to `text` a sentence on the policies of `summary` that have `complexity`, unless there
 * are none.
 */
static void append_complexity_sentence(GString *text, const struct complexity_summary *summary,
                                       enum complexity complexity)
{
    constexpr int MAX_LISTED_POLICIES = 5;
    const struct complexity_class *policies = &summary->classes[complexity];
    if (!policies->series->len)
        return;
    g_string_append_printf(text, "%s%s per pop %s", text->len ? " " : "",
                           complexity_phrases[complexity].sentence_start,
                           complexity_phrases[complexity].predicate);
    if (policies->series->len < summary->series_count) {
        g_string_append(text, " under ");
        append_series_labels(text, policies->series, MAX_LISTED_POLICIES);
    }
    const struct short_string min = format_power_of_n(policies->range.min),
                              max = format_power_of_n(policies->range.max);
    g_string_append_printf(text, " (the fit is %s", min.text);
    if (strcmp(min.text, max.text) != 0)
        g_string_append_printf(text, " to %s", max.text);
    g_string_append(text, ").");
}

/* Adds a finding on the time complexity of the pops in `group`. Does nothing if `group` is NULL. */
static void add_pop_finding(struct document *document, const char *topic,
                            const struct series_group *group)
{
    if (!group)
        return;
    struct complexity_summary summary = summarize_time_complexity(group);
    g_autoptr(GString) text = g_string_new(nullptr);
    for (enum complexity complexity = 0; complexity < COMPLEXITY_UNKNOWN; complexity++)
        append_complexity_sentence(text, &summary, complexity);
    if (text->len)
        document_add_finding(document, topic, "%s", text->str);
    complexity_summary_clear(&summary);
}

void add_pop_findings(struct document *document, const GPtrArray *groups)
{
    add_pop_finding(document, "Tail pop", find_core_operation_group(groups, CORE_TAIL_POP));
    add_pop_finding(document, "Head pop", find_core_operation_group(groups, CORE_HEAD_POP));
}

/*
 * Adds a line of time per pop for each series in `series_list`. `end_name`, "head" or "tail", is
 * appended to each label.
 */
static void plot_pop_times(const struct document *document, struct chart *chart,
                           const GPtrArray *series_list, const char *end_name, int dash)
{
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        const char *series_label = format_series_label(series);
        g_autoptr(GString) label = g_string_new(nullptr);
        g_string_printf(label, "%s %s", series_label, end_name);
        const double exponent = fit_time_exponent(series);
        if (isfinite(exponent))
            g_string_append_printf(label, " (%s)", format_power_of_n(exponent).text);
        struct line_style style = get_series_style(document, series);
        style.dash = dash;
        struct chart_line *line = chart_add_line(chart, label->str, series_label, style);
        plot_series_metric(chart, line, series, METRIC_NS_PER_OP, 1);
    }
}

bool add_pop_chart(struct document *document, const GPtrArray *groups)
{
    const struct series_group *head_pops = find_core_operation_group(groups, CORE_HEAD_POP),
                              *tail_pops = find_core_operation_group(groups, CORE_TAIL_POP);
    if (!head_pops || !tail_pops || head_pops->elem_size != tail_pops->elem_size)
        return false;
    struct chart *chart =
        chart_new("pop-head-against-tail", "Head pop against tail pop in a flat array", CHART_LINES,
                  SIZE_AXIS_LABEL, "ns per pop, warm");
    chart->is_x_log = chart->is_y_log = true;
    g_string_assign(
        chart->note,
        "A head pop moves all the other items down by one slot, and a tail pop moves none. "
        "Time fits n^k from n = 1,000: k = 1 is linear, and k = 0 is flat. " SAMPLE_RANGE_NOTE);
    g_autoptr(GPtrArray) head_series = select_shared_primary_series(head_pops, tail_pops);
    g_autoptr(GPtrArray) tail_series = select_shared_primary_series(tail_pops, head_pops);
    plot_pop_times(document, chart, head_series, "head", DASH_SOLID);
    plot_pop_times(document, chart, tail_series, "tail", DASH_FIRST_PATTERN);

    const enum complexity head_complexity = classify_mean_exponent(head_series),
                          tail_complexity = classify_mean_exponent(tail_series);
    if (head_complexity != COMPLEXITY_UNKNOWN && tail_complexity != COMPLEXITY_UNKNOWN)
        chart_set_title(chart, "The time of a head pop %s, while that of a tail pop %s",
                        complexity_phrases[head_complexity].predicate,
                        complexity_phrases[tail_complexity].predicate);
    const size_t old_chart_count = document->charts->len;
    document_add_chart(document, chart);
    return document->charts->len > old_chart_count;
}
