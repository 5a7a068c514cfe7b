#include "report/sections/run/application_tables.h"

#include "report/sections/descriptions.h"
#include "report/sections/frontier_chart.h"
#include "report/sections/run/application_labels.h"
#include "report/sections/series_labels.h"
#include "report/sections/series_lines.h"

static void add_cost_cell(struct table *table, enum ranking_cost cost, struct estimate value)
{
    const struct short_string text =
        cost == COST_TIME ? format_real(value.median) : format_bytes(value.median);
    table_add_number(table, value.median, text.text, "");
}

/*
 * Returns a table of `cost` by series and case. With COST_TIME, adds a column of the mean peak
 * heap.
 */
static struct table *build_cost_table(const struct application_ranking *applications,
                                      enum ranking_cost cost)
{
    struct table *table = table_new("subject");
    for (size_t i = 0; i < applications->cases->len; i++)
        table_add_column(
            table, format_workload_and_size(application_ranking_get_case(applications, i)), true);
    table_add_column(table, "mean", true);
    if (cost == COST_TIME)
        table_add_column(table, "peak heap", true);

    for (size_t i = 0; i < applications->overall->entries->len; i++) {
        const struct series *series = ranking_get_series(applications->overall, i);
        table_add_subject_label_cell(table, format_series_label(series));
        for (size_t j = 0; j < applications->cases->len; j++)
            add_cost_cell(table, cost,
                          application_case_get_cost(application_ranking_get_case(applications, j),
                                                    series, cost));
        add_cost_cell(table, cost, application_ranking_compute_mean(applications, series, cost));
        if (cost == COST_TIME)
            add_cost_cell(table, COST_PEAK_HEAP,
                          application_ranking_compute_mean(applications, series, COST_PEAK_HEAP));
    }
    return table;
}

static struct table *build_workload_table(const struct run *run,
                                          const struct application_ranking *applications)
{
    struct table *table = table_new("job|what it does");
    const char *previous_workload = nullptr;
    for (size_t i = 0; i < applications->cases->len; i++) {
        const char *workload = application_ranking_get_case(applications, i)->group->workload;
        const char *summary = run_get_application_workload_summary(run, workload);
        if (!summary || workload == previous_workload)
            continue;
        table_add_cell(table, workload);
        table_add_cell(table, summary);
        previous_workload = workload;
    }
    return table;
}

static void add_time_memory_chart(struct document *document,
                                  const struct application_ranking *applications,
                                  const GPtrArray *series_list)
{
    g_autoptr(GString) description = g_string_new("Time against memory on ");
    g_string_append(description, format_ranked_workloads(applications));
    if (applications->has_multiple_allocators)
        g_string_append_printf(description, ", with the %s allocator", applications->allocator);
    struct chart *chart =
        chart_new("jobs", description->str, CHART_SCATTER, "peak heap, MiB (geometric mean)",
                  "ns per op, warm (geometric mean)");
    chart->is_x_log = true;
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        const double heap_bytes =
            application_ranking_compute_mean(applications, series, COST_PEAK_HEAP).median;
        chart_add_point(chart, add_series_line(document, chart, series), heap_bytes / BYTES_PER_MIB,
                        application_ranking_compute_mean(applications, series, COST_TIME));
    }
    add_frontier_chart(document, chart, "memory");
}

/*
 * Returns a new array of the series of `applications->overall` that use `applications->allocator`.
 */
static GPtrArray *select_charted_series(const struct application_ranking *applications)
{
    GPtrArray *selected = g_ptr_array_new();
    for (size_t i = 0; i < applications->overall->entries->len; i++) {
        const struct series *series = ranking_get_series(applications->overall, i);
        if (series->key->allocator == applications->allocator)
            g_ptr_array_add(selected, (void *)series);
    }
    return selected;
}

void add_application_workload_chapter(struct document *document, const struct run *run,
                                      const struct application_ranking *applications, bool is_brief)
{
    constexpr int MAX_TERMINAL_CASES = 6;
    if (!applications->overall->entries->len)
        return;
    document_select_chapter(
        document, "Real work",
        "One array alone has it easy, since it can grow into the free memory after it. "
        "Programs keep many arrays, most of them short. A job does the same, with lengths "
        "that are random but the same on every machine. Memory is the peak heap: the most "
        "that the arrays and their own objects held at once.");
    g_autoptr(GPtrArray) charted_series = select_charted_series(applications);
    add_time_memory_chart(document, applications, charted_series);

    const bool is_in_terminal = !is_brief && applications->cases->len <= MAX_TERMINAL_CASES;
    document_add_table(
        document, is_in_terminal ? VISIBLE_IN_TERMINAL : VISIBLE_IN_SUMMARY,
        "The jobs: warm ns per op, fastest first",
        "The number in brackets is the items that the job adds in all. Means are geometric.",
        build_cost_table(applications, COST_TIME));
    document_add_table(document, VISIBLE_IN_SUMMARY, "What each job does", nullptr,
                       build_workload_table(run, applications));
    document_add_table(document, VISIBLE_IN_SUMMARY, "What each subject is", nullptr,
                       build_subject_table("subject|what it is", charted_series));
    document_add_table(document, VISIBLE_IN_SUMMARY, "The jobs: peak heap", nullptr,
                       build_cost_table(applications, COST_PEAK_HEAP));
}
