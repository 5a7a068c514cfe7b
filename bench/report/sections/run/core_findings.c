#include "report/sections/run/core_findings.h"

#include "report/cells.h"
#include "report/sections/descriptions.h"
#include "report/sections/notes.h"
#include "report/sections/series_labels.h"
#include "report/text.h"

#include <string.h>

/*
 * Appends a cell with `metric` of `result` to `table`. If `metric` is missing because the case was
 * skipped or failed, the cell shows that status. `result` may be NULL.
 */
static void add_time_cell(struct table *table, const struct case_result *result,
                          enum metric_id metric)
{
    const double time_ns = get_metric_median(result, metric);
    if (isnan(time_ns) && result && is_result_skipped_or_failed(result))
        table_add_cell(table, result->failure_reason ? "failed" : "skipped");
    else
        table_add_number(table, time_ns, format_real(time_ns).text, " ns");
}

static const struct case_result *find_core_operation_result(const struct core_operations *core,
                                                            enum core_operation operation,
                                                            size_t subject_index)
{
    return series_find_result(core->series[operation]->pdata[subject_index],
                              core->sizes[operation]);
}

static struct table *build_core_operation_table(const struct core_operations *core)
{
    struct table *table =
        table_new("rule|>append|>cold append|>reallocs|>waste|>tail pop|>head pop");
    for (size_t i = 0; i < core->series[CORE_APPEND]->len; i++) {
        const struct case_result *append = find_core_operation_result(core, CORE_APPEND, i);
        table_add_subject_label_cell(table,
                                     format_series_label(core->series[CORE_APPEND]->pdata[i]));
        add_time_cell(table, append, METRIC_NS_PER_OP);
        add_time_cell(table, append, METRIC_COLD_NS_PER_OP);
        table_add_formatted_metric(table, append, METRIC_REALLOCS);
        const double unused_fraction = case_result_get_unused_fraction(append);
        table_add_number(table, unused_fraction, format_percent(unused_fraction).text, "");
        add_time_cell(table, find_core_operation_result(core, CORE_TAIL_POP, i), METRIC_NS_PER_OP);
        add_time_cell(table, find_core_operation_result(core, CORE_HEAD_POP, i), METRIC_NS_PER_OP);
    }
    return table;
}

/* Returns a new string that states the element size and the array sizes in `core->sizes`. */
static char *format_core_operation_table_title(const struct core_operations *core)
{
    const struct series *first = core->series[CORE_APPEND]->pdata[0];
    const size_t *sizes = core->sizes;
    GString *title = g_string_new(nullptr);
    g_string_printf(title,
                    "One array of %zu-byte items: %s append%s, and pops from an array of n = %s",
                    first->key->elem_size, format_count(sizes[CORE_APPEND]).text,
                    get_plural_suffix(sizes[CORE_APPEND]), format_count(sizes[CORE_TAIL_POP]).text);
    if (sizes[CORE_TAIL_POP] != sizes[CORE_HEAD_POP])
        g_string_append_printf(title, " (tail) or %s (head)",
                               format_count(sizes[CORE_HEAD_POP]).text);
    return g_string_free(title, false);
}

void add_core_operation_tables(struct document *document, const struct core_operations *core)
{
    if (!core->series[CORE_APPEND]->len)
        return;
    g_string_assign(document->description, "An append adds an item at the end. A tail pop removes "
                                           "the last item, and a head pop the first.\n");
    document->prints_findings_first = true;
    document_add_leading_table(document, VISIBLE_IN_SUMMARY, "The rules", POLICY_TIMING_NOTE,
                               build_subject_table("rule|what it does", core->series[CORE_APPEND]));
    g_autofree char *title = format_core_operation_table_title(core);
    document_add_leading_table(
        document, VISIBLE_IN_TERMINAL, title,
        "Times are per call. Cold is the first time that a fresh process does the work; the rest "
        "are warm, which means repeated. A realloc is a change of capacity, which is the room for "
        "items. Waste is the share of that room that is empty, on average over the appends.",
        build_core_operation_table(core));
}

/*
 * Appends to `text` the complexity `notation` and `policies->range`, the elements copied per
 * append, unless `policies->series` is empty.
 */
static void append_copy_cost(GString *text, const struct complexity_class *policies,
                             const char *notation, const char *caveat)
{
    constexpr int MAX_LISTED_POLICIES = 5;
    if (!policies->series->len)
        return;
    const bool is_first_sentence = !text->len;
    const struct short_string min = format_real(policies->range.min),
                              max = format_real(policies->range.max);
    g_string_append_printf(text, "%s%s under ", is_first_sentence ? "" : " ", notation);
    append_series_labels(text, policies->series, MAX_LISTED_POLICIES);
    g_string_append_printf(text, "%s: %s copy %s", caveat,
                           is_first_sentence
                               ? "if every realloc moved the array, an average append here would"
                               : "it would",
                           min.text);
    if (strcmp(min.text, max.text) != 0)
        g_string_append_printf(text, " to %s", max.text);
    g_string_append(text, " items.");
}

void add_append_complexity_finding(struct document *document, const struct core_operations *core)
{
    struct append_cost_summary summary = summarize_append_cost(core);
    g_autoptr(GString) text = g_string_new(nullptr);
    append_copy_cost(text, &summary.complexity.classes[COMPLEXITY_CONSTANT],
                     "Amortised O(1), which means O(1) on average,", "");
    append_copy_cost(text, &summary.complexity.classes[COMPLEXITY_LINEAR], "O(n)",
                     summary.needs_larger_size ? ", though it takes more appends to show" : "");
    if (summary.in_place_series)
        g_string_append_printf(text,
                               " The time hides that, since a lone array mostly grows in place: "
                               "%s moved it only %s time%s.",
                               format_series_label(summary.in_place_series),
                               format_rounded_count(summary.in_place_move_count).text,
                               get_plural_suffix((size_t)summary.in_place_move_count));
    if (text->len)
        document_add_finding(document, "Append", "%s", text->str);
    complexity_summary_clear(&summary.complexity);
}
