#include "report/sections/run/focus_findings.h"

#include "analysis/core_operations.h"
#include "analysis/focus_comparison.h"
#include "report/sections/run/application_labels.h"
#include "report/sections/series_labels.h"

struct compared_metric {
    enum metric_id id;
    const char *name, *short_name;
};

static const struct compared_metric compared_metrics[] = {
    {METRIC_NS_PER_OP, "warm time", "warm"},
    {METRIC_COLD_NS_PER_OP, "cold time", "cold"},
    {METRIC_PEAK_HELD_BYTES, "peak heap", "heap"},
    {METRIC_PEAK_RSS_BYTES, "peak RSS", "RSS"},
};

/*
 * Returns a new sentence that states `speedup`. `scope` names the workloads, and `details` is
 * inserted after "warm".
 */
static GString *format_speedup(const struct focus_speedup *speedup, const char *scope,
                               const char *details)
{
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "%s runs %s at %.2fx the speed of its fastest rival, %s (warm%s)",
                    format_series_label(speedup->focus), scope, speedup->mean,
                    format_series_label(speedup->competitor), details);
    if (isfinite(speedup->heap_ratio))
        g_string_append_printf(text, ", in %sx that rival's peak heap",
                               format_real(speedup->heap_ratio).text);
    return g_string_append_c(text, '.');
}

void add_overall_speedup_findings(struct document *document,
                                  const struct application_ranking *applications)
{
    g_autoptr(GArray) speedups = compute_overall_speedups(applications);
    for (size_t i = 0; i < speedups->len; i++) {
        const struct focus_speedup *speedup = &g_array_index(speedups, struct focus_speedup, i);
        g_autoptr(GString) details = g_string_new(nullptr);
        if (applications->cases->len > 1)
            g_string_printf(details, ", geometric mean; from %.2fx to %.2fx", speedup->min,
                            speedup->max);
        g_autoptr(GString) text =
            format_speedup(speedup, format_ranked_workloads(applications), details->str);
        document_add_finding(document, "Race", "%s", text->str);
    }
}

static void add_speedup_finding(struct document *document,
                                const struct focus_comparison *comparison)
{
    g_autoptr(GPtrArray) excluded_series = g_ptr_array_new();
    const struct focus_speedup speedup = compute_focus_speedup(comparison, excluded_series);
    if (!speedup.competitor)
        return;
    const struct short_string sizes = format_size_set(speedup.sizes);
    g_autofree char *details =
        speedup.sizes.count > 1 ? g_strdup_printf(", geometric mean over %s; from %.2fx to %.2fx",
                                                  sizes.text, speedup.min, speedup.max)
                                : g_strdup_printf(", %s", sizes.text);
    g_autoptr(GString) text =
        format_speedup(&speedup, format_group_title(comparison->group), details);
    append_excluded_series(text, excluded_series, "timed");
    document_add_finding(document, "Race", "%s", text->str);
}

static void add_ratio_cell(struct table *table, double ratio)
{
    table_add_number(table, ratio, format_real(ratio).text, "x");
}

/* Returns a new array of the sizes of `focus` at which one of `competitors` has a case. */
static GArray *select_column_sizes(const struct series *focus, const GPtrArray *competitors)
{
    GArray *sizes = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < focus->results->len; i++) {
        const size_t n = series_get_result(focus, i)->key.n;
        bool has_competitor = false;
        for (size_t j = 0; j < competitors->len; j++)
            has_competitor |= series_find_result(competitors->pdata[j], n) != nullptr;
        if (has_competitor && n != NO_SIZE)
            g_array_append_val(sizes, n);
    }
    return sizes;
}

/*
 * Returns a new table of each competitor's `metric` divided by that of `comparison->focus`, by size
 * and as a mean.
 */
static struct table *build_ratio_table(const struct focus_comparison *comparison,
                                       enum metric_id metric)
{
    const struct series *focus = comparison->focus;
    g_autoptr(GPtrArray) competitors = select_focus_competitors(comparison, metric);
    g_autoptr(GArray) sizes = select_column_sizes(focus, competitors);
    struct table *table = table_new("rival");
    for (size_t i = 0; i < sizes->len; i++)
        table_add_column(table, format_size(g_array_index(sizes, size_t, i)).text, true);
    table_add_column(table, sizes->len ? "geometric mean" : "ratio", true);

    for (size_t i = 0; i < competitors->len; i++) {
        const struct series *competitor = competitors->pdata[i];
        table_add_subject_label_cell(table, format_series_label(competitor));
        for (size_t j = 0; j < sizes->len; j++) {
            const size_t n = g_array_index(sizes, size_t, j);
            add_ratio_cell(table, series_compute_ratio(competitor, focus, metric, n, n).mean);
        }
        add_ratio_cell(table, series_compute_ratio(competitor, focus, metric, 0, NO_SIZE).mean);
    }
    return table;
}

static void add_outperformed_size_rows(struct table *table,
                                       const struct focus_comparison *comparison,
                                       const struct compared_metric *metric)
{
    g_autoptr(GArray) outperformed_sizes = find_outperformed_sizes(comparison, metric->id);
    for (size_t i = 0; i < outperformed_sizes->len; i++) {
        const struct outperformed_size *outperformed_size =
            &g_array_index(outperformed_sizes, struct outperformed_size, i);
        table_add_cell(table, format_series_label(comparison->focus));
        table_add_cell(table, format_group_title(comparison->group));
        table_add_number(table,
                         outperformed_size->n == NO_SIZE ? NAN : (double)outperformed_size->n,
                         format_size(outperformed_size->n).text, "");
        table_add_cell(table, metric->short_name);
        table_add_cell(table, format_series_label(outperformed_size->lowest_cost_competitor));
        add_ratio_cell(table, outperformed_size->ratio);
    }
}

/*
 * Returns whether `comparison` gets a speedup finding and all of its tables in summary.md. True for
 * the append workload (or the first of `groups` if there is none), for length histograms, and for a
 * queue in a variant configuration. The application workloads share one finding instead.
 */
static bool is_primary_focus_comparison(const struct focus_comparison *comparison,
                                        const GPtrArray *groups)
{
    const struct series *focus = comparison->focus;
    const struct series_group *group = comparison->group,
                              *appends = find_core_operation_group(groups, CORE_APPEND);
    if (!focus->uses_primary_allocator || group->is_application)
        return false;
    if (group == series_groups_find_by_workload(groups, "queue"))
        return !focus->is_primary_config || !appends;
    if (focus->is_flat && !focus->is_primary_config)
        return false;
    return group == (appends ? appends : groups->pdata[0]) ||
           g_str_has_prefix(group->workload, "lengths:");
}

static void select_comparison_chapter(struct document *document)
{
    document_select_chapter(document, "Races",
                            "One subject, the focus, is set against each of its rivals. A ratio "
                            "above 1 means that the focus is ahead.");
}

static void add_ratio_table(struct document *document, const struct focus_comparison *comparison,
                            const struct compared_metric *metric, enum visibility visibility)
{
    g_autofree char *title = g_strdup_printf("Rival's %s over that of %s: %s", metric->name,
                                             format_series_label(comparison->focus),
                                             format_group_title(comparison->group));
    document_add_table(document, visibility, title, nullptr,
                       build_ratio_table(comparison, metric->id));
}

void add_focus_comparisons(struct document *document, const struct run *run,
                           const GPtrArray *groups)
{
    /* Peak RSS is mostly the worker's own memory, so it is only a fallback for the peak heap. */
    const bool has_peak_heap = run_has_metric(run, METRIC_PEAK_HELD_BYTES);
    g_autoptr(GArray) comparisons = focus_comparisons_new(run, groups);
    struct table *outperformed_table = table_new("subject|workload|>n|in|best rival|>it takes");
    for (size_t i = 0; i < comparisons->len; i++) {
        const struct focus_comparison *comparison =
            &g_array_index(comparisons, struct focus_comparison, i);
        const bool is_main = is_primary_focus_comparison(comparison, groups);
        select_comparison_chapter(document);
        for (size_t j = 0; j < G_N_ELEMENTS(compared_metrics); j++) {
            const struct compared_metric *metric = &compared_metrics[j];
            if (metric->id == METRIC_PEAK_RSS_BYTES && has_peak_heap)
                continue;
            const bool is_in_summary = is_main || metric->id == METRIC_NS_PER_OP;
            add_ratio_table(document, comparison, metric,
                            is_in_summary ? VISIBLE_IN_SUMMARY : VISIBLE_IN_HTML);
            add_outperformed_size_rows(outperformed_table, comparison, metric);
        }
        document_select_chapter(document, FIRST_CHAPTER_TITLE, nullptr);
        if (is_main)
            add_speedup_finding(document, comparison);
    }
    g_autofree char *title = g_strdup_printf("Every case that %s loses",
                                             run_get_subject_label(run, run->metadata.focus));
    select_comparison_chapter(document);
    document_add_table(document, VISIBLE_IN_SUMMARY, title,
                       "By more than 3%, in warm time, cold time or memory. Cold times under a few "
                       "microseconds are mostly first-call costs.",
                       outperformed_table);
    document_select_chapter(document, FIRST_CHAPTER_TITLE, nullptr);
}

void add_reference_findings(struct document *document, const GPtrArray *groups)
{
    const struct series_group *appends = find_core_operation_group(groups, CORE_APPEND);
    if (!appends)
        return;
    g_autoptr(GArray) comparisons = compare_policies_with_references(appends);
    for (size_t i = 0; i < comparisons->len; i++) {
        const struct reference_comparison *comparison =
            &g_array_index(comparisons, struct reference_comparison, i);
        const struct series_ratio *ratio = &comparison->time_ratio;
        document_add_finding(document, "Yardstick",
                             "%s takes %.2fx to %.2fx the time of %s (warm %s, %s).",
                             format_series_label(comparison->policy), ratio->min, ratio->max,
                             format_series_label(comparison->reference),
                             format_group_title(appends), format_size_range(ratio->sizes).text);
    }
}
