#include "report/sections/run/case_tables.h"

#include "analysis/core_operations.h"
#include "report/cells.h"
#include "report/sections/series_labels.h"

/* The metrics of a table, in column order. */
struct metric_columns {
    enum metric_id metrics[METRIC_COUNT];
    size_t count;
};

/*
 * Returns whether CSV and JSON output has a column for `metric`. Users' scripts address the columns
 * by index, so adding an excluded metric would shift the later columns.
 */
static bool is_data_column(enum metric_id metric)
{
    return metric != METRIC_MEAN_LIVE_BYTES && metric != METRIC_INSTRUCTIONS &&
           metric != METRIC_FIRST_NS_PER_OP;
}

static void add_status_cells(struct table *table, const struct case_result *result)
{
    if (result->failure_reason) {
        table_add_cell(table, "failed");
        table_add_cell(table, result->failure_reason);
    } else if (result->skip_reason) {
        table_add_cell(table, "skipped");
        table_add_cell(table, result->skip_reason);
    } else {
        table_add_cell(table, "ok");
        table_add_cell(table, "");
    }
}

struct table *build_case_data_table(const struct run *run)
{
    struct table *table = table_new(CASE_KEY_COLUMNS "|status|reason");
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        if (is_data_column(metric))
            table_add_column(table, metric_descriptors[metric].name, true);
    }
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        table_add_key(table, &result->key);
        add_status_cells(table, result);
        for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
            if (is_data_column(metric))
                table_add_metric(table, result, metric);
        }
    }
    return table;
}

/*
 * Appends a cell with `metric` of `result` to `table`. For METRIC_NS_PER_OP of a skipped or failed
 * case, the cell shows the status. `result` may be NULL.
 */
static void add_metric_cell(struct table *table, const struct case_result *result,
                            enum metric_id metric)
{
    if (metric == METRIC_NS_PER_OP && result && is_result_skipped_or_failed(result))
        table_add_cell(table, result->failure_reason ? "failed" : "skipped");
    else
        table_add_formatted_metric(table, result, metric);
}

static bool series_group_has_metric(const struct series_group *group, enum metric_id metric)
{
    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *series = group->series->pdata[i];
        for (size_t j = 0; j < series->results->len; j++) {
            if (case_result_find_metric(series_get_result(series, j), metric))
                return true;
        }
    }
    return false;
}

/*
 * Appends `metric` to `columns`, unless `metric` is already present, has no heading, or is missing
 * from `group`.
 */
static void append_metric_column(struct metric_columns *columns, const struct series_group *group,
                                 enum metric_id metric)
{
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->metrics[i] == metric)
            return;
    }
    if (*metric_descriptors[metric].heading && series_group_has_metric(group, metric))
        columns->metrics[columns->count++] = metric;
}

static struct metric_columns select_default_metric_columns(const struct series_group *group)
{
    const enum metric_id optional_metrics[] = {
        METRIC_COLD_NS_PER_OP, METRIC_REALLOCS, METRIC_ALLOCATOR_CALLS, METRIC_WASTED_BYTES,
        series_group_has_metric(group, METRIC_PEAK_HELD_BYTES) ? METRIC_PEAK_HELD_BYTES
                                                               : METRIC_PEAK_RSS_BYTES};
    struct metric_columns columns = {.metrics = {METRIC_NS_PER_OP}, .count = 1};
    for (size_t i = 0; i < G_N_ELEMENTS(optional_metrics); i++)
        append_metric_column(&columns, group, optional_metrics[i]);
    return columns;
}

static struct table *build_case_table(const struct series_group *group,
                                      const struct metric_columns *columns)
{
    struct table *table = table_new("subject|>n");
    for (size_t i = 0; i < columns->count; i++)
        table_add_column(table, metric_descriptors[columns->metrics[i]].heading, true);
    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *series = group->series->pdata[i];
        const char *label = format_series_label(series);
        for (size_t j = 0; j < series->results->len; j++) {
            const struct case_result *result = series_get_result(series, j);
            const size_t n = result->key.n;
            table_add_subject_label_cell(table, label);
            table_add_number(table, n == NO_SIZE ? NAN : (double)n, format_count(n).text, "");
            for (size_t k = 0; k < columns->count; k++)
                add_metric_cell(table, result, columns->metrics[k]);
        }
    }
    return table;
}

/* Adds to `table` a column named `heading`, followed by `n` unless `n` is NO_SIZE. */
static void add_size_column(struct table *table, const char *heading, size_t n)
{
    g_autofree char *name =
        n == NO_SIZE ? g_strdup(heading) : g_strdup_printf("%s %s", heading, format_size(n).text);
    table_add_column(table, name, true);
}

/*
 * Adds a table with a row for each series of `group` on the primary allocator, at up to
 * MAX_SIZE_COUNT evenly spaced ranked sizes.
 */
static void add_overview_table(struct document *document, const struct series_group *group)
{
    constexpr size_t MAX_SIZE_COUNT = 4;
    const struct size_range ranked = series_group_get_ranked_range(group, NO_SIZE);
    if (!ranked.count)
        return;
    const size_t size_count = MIN(ranked.count, MAX_SIZE_COUNT);
    size_t sizes[MAX_SIZE_COUNT] = {};
    struct table *table = table_new("subject");
    for (size_t i = 0; i < size_count; i++) {
        sizes[i] =
            series_group_get_ranked_size(group, i * (ranked.count - 1) / MAX(1, size_count - 1));
        add_size_column(table, "warm", sizes[i]);
    }
    add_size_column(table, "cold", ranked.max_n);
    add_size_column(table, "reallocs", ranked.max_n);
    table_add_column(table, "mean waste", true);

    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *series = group->series->pdata[i];
        if (!series->uses_primary_allocator)
            continue;
        table_add_subject_label_cell(table, format_series_label(series));
        for (size_t j = 0; j < size_count; j++)
            add_metric_cell(table, series_find_result(series, sizes[j]), METRIC_NS_PER_OP);
        const struct case_result *largest = series_find_result(series, ranked.max_n);
        add_metric_cell(table, largest, METRIC_COLD_NS_PER_OP);
        add_metric_cell(table, largest, METRIC_REALLOCS);
        const double unused_percent = 100 * series->mean_unused_fraction;
        table_add_number(table, unused_percent, format_real(unused_percent).text, "%");
    }
    g_autofree char *title =
        g_strdup_printf("%s: ns per op, by n; waste is the mean over %s", format_group_title(group),
                        format_size_set(ranked).text);
    document_add_table(
        document, VISIBLE_IN_TERMINAL, title,
        "Mean waste is the share of allocated bytes that hold no item, over all ops.", table);
}

void add_terminal_case_tables(struct document *document, const struct run *run,
                              const GPtrArray *groups)
{
    constexpr int MAX_LISTED_CASES = 48;
    const struct series_group *appends = find_core_operation_group(groups, CORE_APPEND);
    for (size_t i = 0; i < groups->len; i++) {
        const struct series_group *group = groups->pdata[i];
        if (run->results->len <= MAX_LISTED_CASES) {
            const struct metric_columns columns = select_default_metric_columns(group);
            document_add_table(document, VISIBLE_IN_TERMINAL, format_group_title(group), nullptr,
                               build_case_table(group, &columns));
        } else if (appends ? group == appends : !group->is_application) {
            add_overview_table(document, group);
        }
    }
}

void add_case_chapter(struct document *document, const GPtrArray *groups)
{
    document_select_chapter(document, "Every case",
                            "A case is one subject on one workload at one size.");
    for (size_t i = 0; i < groups->len; i++) {
        const struct series_group *group = groups->pdata[i];
        struct metric_columns columns = select_default_metric_columns(group);
        for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
            append_metric_column(&columns, group, metric);
        document_add_table(document, VISIBLE_IN_HTML, format_group_title(group), nullptr,
                           build_case_table(group, &columns));
    }
}
