#include "report/sections/side_by_side_report.h"

#include "analysis/run_comparison.h"
#include "report/cells.h"
#include "report/sections/case_names.h"
#include "report/sections/series_labels.h"
#include "report/sections/series_lines.h"
#include "report/sections/unrecorded_ops.h"
#include "report/text.h"
#include "util/paths.h"

#include <math.h>

/* The values of the CSV column `counters`. */
static const char *const counter_match_names[] = {
    [COUNTERS_ONLY_IN_A] = "only in A", [COUNTERS_ONLY_IN_B] = "only in B",
    [COUNTERS_DIFFERENT] = "differ",    [COUNTERS_SAME] = "same",
    [COUNTERS_MISSING] = "not counted", [COUNTERS_NOT_APPLICABLE] = "",
};

static void append_run_description(GString *text, const char *alias, const struct run *run,
                                   const char *directory)
{
    static const struct {
        enum run_property property;
        const char *prefix;
    } clauses[] = {{PROPERTY_COMMAND, ", from "},
                   {PROPERTY_DATE, ", on "},
                   {PROPERTY_COMMIT, ", with growbench at commit "}};
    g_autofree char *short_path = abbreviate_home_directory(directory);
    g_string_append_printf(text, "%s is %s", alias, short_path);
    for (size_t i = 0; i < G_N_ELEMENTS(clauses); i++) {
        const char *value = run->metadata.properties[clauses[i].property];
        if (*value)
            g_string_append_printf(text, "%s%s", clauses[i].prefix, value);
    }
    g_string_append(text, ".\n");
}

static void add_time_drift_warning(struct document *document, const struct time_drift *drift)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text,
                    "The libraries moved too: in B they take %.2fx their time in A (%zu case%s). "
                    "That much of any change comes from the machine, its load or its software, "
                    "and not from a rule.",
                    drift->control_ratio, drift->control_case_count,
                    get_plural_suffix(drift->control_case_count));
    if (isfinite(drift->adjusted_ratio))
        g_string_append_printf(text, " Beside the libraries, the other subjects take %.2fx.",
                               drift->adjusted_ratio);
    document_add_warning(document, "Warning", text->str);
}

static void add_warm_heap_warning(struct document *document, const struct run *a,
                                  const struct run *b)
{
    g_autofree char *text = g_strdup_printf(
        "The runs differ in method, so their warm times do not compare: the heap was %s in A and "
        "%s in B. Measure both with one growbench.",
        a->metadata.properties[PROPERTY_WARM_HEAP], b->metadata.properties[PROPERTY_WARM_HEAP]);
    document_add_warning(document, "Method", text);
}

static void add_machine_finding(struct document *document, const struct run_comparison *comparison,
                                const struct run *a, const struct run *b)
{
    static const struct {
        const char *statement, *list_prefix;
    } phrases[] = {
        [MACHINE_SAME] = {"Both runs describe the same kind of machine", ", but "},
        [MACHINE_DIFFERENT] = {"The runs come from different machines, so their times do not "
                               "compare the code",
                               ": "},
        [MACHINE_UNKNOWN] = {"Neither run names its CPU, so they may come from different machines",
                             ", and "},
    };
    g_autoptr(GString) text = g_string_new(phrases[comparison->machine].statement);
    for (size_t i = 0; i < comparison->different_property_count; i++) {
        const enum run_property property = comparison->different_properties[i];
        g_string_append_printf(text, "%s%s is '%s' in A and '%s' in B",
                               i ? "; " : phrases[comparison->machine].list_prefix,
                               run_property_names[property], a->metadata.properties[property],
                               b->metadata.properties[property]);
    }
    document_add_finding(document, "Machine", "%s.", text->str);
}

static void add_run_comparison_findings(struct document *document,
                                        const struct run_comparison *comparison,
                                        const struct run *a, const struct run *b)
{
    if (comparison->drift.is_significant)
        add_time_drift_warning(document, &comparison->drift);
    if (comparison->is_warm_heap_different)
        add_warm_heap_warning(document, a, b);
    add_machine_finding(document, comparison, a, b);
    document_add_finding(document, "Cases",
                         "%zu in both runs, %zu only in A and %zu only in B. Exact counters differ "
                         "in %zu of the %zu that both counted.",
                         comparison->shared_count, comparison->only_in_a_count,
                         comparison->only_in_b_count, comparison->changed_count,
                         comparison->counted_count);
    const struct value_range *ratios = &comparison->time_ratios;
    if (ratios->count)
        document_add_finding(
            document, "Time",
            "B takes %.2fx the warm time of A (geometric mean of %zu cases, from %.2fx "
            "to %.2fx). The runs are not paired; for a verdict, use compare or check.",
            comparison->mean_time_ratio, ratios->count, ratios->min, ratios->max);
    add_unrecorded_ops_warning(document, a->metadata.unrecorded_ops->len ? a : b);
}

/*
 * Adds a chart that compares run A and run `b` on `group`, a series group of run A. `group_index`
 * makes the chart's file name unique.
 */
static void add_group_comparison_chart(struct document *document, const struct series_group *group,
                                       size_t group_index, const struct run *b)
{
    const char *group_title = format_group_title(group);
    g_autofree char *name = g_strdup_printf("b-over-a-%zu", group_index + 1);
    g_autofree char *description = g_strconcat("Run B against run A: ", group_title, nullptr);
    const bool has_single_size = series_list_has_single_size(group->series);
    struct chart *chart = chart_new(name, description, has_single_size ? CHART_ROWS : CHART_LINES,
                                    SIZE_AXIS_LABEL, "warm time, B over A");
    chart->is_x_log = !has_single_size;
    chart->is_y_log = true;
    chart->baseline = 1;
    g_string_assign(chart->note, "Ratios of medians; bars span the extreme samples of both runs. ");
    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *series = group->series->pdata[i];
        struct chart_line *line = add_series_line(document, chart, series);
        for (size_t j = 0; j < series->results->len; j++) {
            const struct case_result *result = series_get_result(series, j);
            const struct estimate ratio =
                compute_unpaired_ratio(result, run_find_result(b, &result->key), METRIC_NS_PER_OP);
            chart_add_point(chart, line, (double)result->key.n, ratio);
        }
    }
    chart_set_title(chart, "On %s, B takes %.2fx the time of A on average", group_title,
                    compute_group_time_ratio(group, b));
    document_add_chart(document, chart);
}

/* Adds `value` to the human-readable `table`, with `unit`, and to the machine-readable `data`. */
static void add_number_cells(struct table *table, struct table *data, double value,
                             const char *unit)
{
    table_add_number(table, value, format_real(value).text, unit);
    table_add_raw_number(data, value);
}

/*
 * Adds the case of `match` to `table` and `data`. `run` provides the subject's label, and must
 * contain the case.
 */
static void add_case_rows(struct table *table, struct table *data, const struct run *run,
                          const struct matched_case *match)
{
    static const enum metric_id metrics[] = {METRIC_NS_PER_OP, METRIC_COLD_NS_PER_OP};
    const struct case_key *key = match->a ? &match->a->key : &match->b->key;
    g_autofree char *case_name = format_labeled_case_name(run, *key, case_key_get_subject(key));
    table_add_subject_cell(table, format_config_label(run, key), case_name);
    table_add_key(data, key);
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        const double ratio = compute_unpaired_ratio(match->a, match->b, metrics[i]).median;
        add_number_cells(table, data, get_metric_median(match->a, metrics[i]), "");
        add_number_cells(table, data, get_metric_median(match->b, metrics[i]), "");
        add_number_cells(table, data, ratio, "x");
    }
    table_add_cell(table, counter_match_names[match->counters]);
    table_add_cell(data, counter_match_names[match->counters]);
}

static void add_case_tables(struct document *document, const GArray *cases, const struct run *a,
                            const struct run *b)
{
    constexpr size_t MAX_TERMINAL_ROWS = 48;
    struct table *table = table_new(
        "case|>A warm ns/op|>B warm ns/op|>B/A|>A cold ns/op|>B cold ns/op|>B/A cold|counters");
    document->data =
        table_new(CASE_KEY_COLUMNS "|>a_ns_per_op|>b_ns_per_op|>ratio|>a_cold_ns_per_op"
                                   "|>b_cold_ns_per_op|>cold_ratio|counters");
    for (size_t i = 0; i < cases->len; i++) {
        const struct matched_case *match = &g_array_index(cases, struct matched_case, i);
        add_case_rows(table, document->data, match->a ? a : b, match);
    }
    document_add_table(document,
                       cases->len <= MAX_TERMINAL_ROWS ? VISIBLE_IN_TERMINAL : VISIBLE_IN_SUMMARY,
                       "Side by side", nullptr, table);
}

struct document *build_side_by_side_report(const struct run *const runs[2],
                                           const char *const directories[2])
{
    const struct run *a = runs[0], *b = runs[1];
    g_auto(RunComparison) comparison = compare_runs(a, b);
    struct document *document = document_new("growbench: run B against run A");
    assign_palette_indices(document, a);
    append_run_description(document->description, "A", a, directories[0]);
    append_run_description(document->description, "B", b, directories[1]);
    add_run_comparison_findings(document, &comparison, a, b);

    document_select_chapter(document, "Workload by workload", nullptr);
    g_autoptr(GPtrArray) groups = series_groups_new(a);
    for (size_t i = 0; i < groups->len; i++)
        add_group_comparison_chart(document, groups->pdata[i], i, b);

    document_select_chapter(document, "Every case", nullptr);
    add_case_tables(document, comparison.cases, a, b);
    return document;
}
