#include "report/sections/compare/case_tables.h"

#include "report/cells.h"
#include "report/sections/case_names.h"

#include <math.h>

/* The order of the two columns that each compared value has: side A first, then side B. */
static const enum side column_sides[] = {SIDE_BASE, SIDE_HEAD};

/* The metrics in the CSV and JSON output. */
static const enum metric_id data_metrics[] = {
    METRIC_NS_PER_OP,  METRIC_REALLOCS,   METRIC_WASTED_BYTES,    METRIC_MEAN_WASTED_BYTES,
    METRIC_COPY_BYTES, METRIC_PEAK_BYTES, METRIC_ALLOCATOR_CALLS, METRIC_PEAK_HELD_BYTES};

/* Returns the value of the column `verdict` for `compared_case`. */
static const char *get_verdict_name(const struct case_comparison *compared_case)
{
    static const char *const verdict_names[] = {[VERDICT_SAME] = "same",
                                                [VERDICT_SLOWER] = "slower",
                                                [VERDICT_FASTER] = "faster",
                                                [VERDICT_INCONCLUSIVE] = "too noisy"};
    if (compared_case->result->failure_reason)
        return "failed";
    return compared_case->time.pair_count ? verdict_names[compared_case->time.verdict]
                                          : "not timed";
}

static void add_time_table(struct document *document, const struct subject_comparison *comparison)
{
    struct table *table = table_new("case|>A ns/op|>B ns/op|>B saves|>B/A (95%)|B is");
    for (size_t i = 0; i < comparison->cases->len; i++) {
        const struct case_comparison *compared_case = comparison->cases->pdata[i];
        const struct paired_times times = compared_case->times;
        const struct estimate ratio = compared_case->time.ratio;
        g_autofree char *case_name =
            format_shared_case_name(comparison->run, compared_case->result);
        g_autofree char *ratio_text =
            g_strdup_printf("%.2f (%.2f-%.2f)", ratio.median, ratio.low, ratio.high);
        table_add_cell(table, case_name);
        table_add_number(table, times.base, format_real(times.base).text, "");
        table_add_number(table, times.head, format_real(times.head).text, "");
        table_add_number(table, times.base - times.head,
                         format_difference(times.base, times.head).text, "");
        table_add_number(table, ratio.median, ratio_text, "");
        table_add_cell(table, get_verdict_name(compared_case));
    }
    document_add_table(document, VISIBLE_IN_TERMINAL, "Warm time in pairs",
                       "A and B were timed in turns, as pairs. B/A is the ratio of the median "
                       "pair, with its 95% interval, and the two times are estimated to agree with "
                       "it. What B saves, in ns per op, carries over to a program better than the "
                       "ratio does; a minus is a cost. Faster and slower mean by over 3%, "
                       "confirmed on fresh samples; 25% faster is 1.25x the speed, or a ratio of "
                       "0.80. Same means that the interval rules out 5%.",
                       table);
}

static void add_memory_table(struct document *document, const struct subject_comparison *comparison)
{
    const bool is_heap = run_compares_container(comparison->run);
    const enum metric_id bytes_metric = is_heap ? METRIC_PEAK_HELD_BYTES : METRIC_MEAN_WASTED_BYTES;
    struct table *table = table_new(
        is_heap ? "case|>A reallocs|>B reallocs|>A peak heap|>B peak heap|>A keeps|>B keeps"
                : "case|>A reallocs|>B reallocs|>A mean waste|>B mean waste|>A keeps|>B keeps");
    for (size_t i = 0; i < comparison->cases->len; i++) {
        const struct case_comparison *compared_case = comparison->cases->pdata[i];
        const struct case_result *result = compared_case->result;
        g_autofree char *case_name = format_shared_case_name(comparison->run, result);
        table_add_cell(table, case_name);
        table_add_side_metric(table, result, SIDE_BASE, METRIC_REALLOCS);
        table_add_side_metric(table, result, SIDE_HEAD, METRIC_REALLOCS);
        table_add_formatted_side_metric(table, result, SIDE_BASE, bytes_metric);
        table_add_formatted_side_metric(table, result, SIDE_HEAD, bytes_metric);
        for (size_t j = 0; j < G_N_ELEMENTS(column_sides); j++) {
            const double retained_bytes = compared_case->retained_bytes[column_sides[j]];
            table_add_number(table, retained_bytes, format_bytes(retained_bytes).text, "");
        }
    }
    document_add_table(document, VISIBLE_IN_TERMINAL, is_heap ? "Observed memory" : "Exact memory",
                       "Keeps is the memory that is still allocated when the ops are done.", table);
}

/* Returns a new table with the columns that add_comparison_data_row() fills. */
static struct table *create_comparison_data_table(const struct run *run)
{
    g_autoptr(GString) columns =
        g_string_new(CASE_KEY_COLUMNS "|verdict|>ratio|>ratio_low|>ratio_high");
    for (size_t i = 0; i < G_N_ELEMENTS(data_metrics); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(column_sides); j++)
            g_string_append_printf(columns, "|>%s%s", get_side_prefix(column_sides[j]),
                                   metric_descriptors[data_metrics[i]].name);
    }
    g_string_append(columns, "|>saved_ns_per_op|>base_end_bytes|>end_bytes|>saved_program_ms"
                             "|>saved_cpu_share|>saved_cpu_share_low|>saved_cpu_share_high"
                             "|>saved_heap_bytes");
    if (run_compares_layouts(run))
        g_string_append(columns, "|base_layout");
    return table_new(columns->str);
}

static void add_estimate_cells(struct table *table, struct estimate estimate)
{
    table_add_raw_number(table, estimate.median);
    table_add_raw_number(table, estimate.low);
    table_add_raw_number(table, estimate.high);
}

static void add_comparison_data_row(struct table *table, const struct run *run,
                                    const struct case_comparison *compared_case)
{
    table_add_key(table, &compared_case->result->key);
    table_add_cell(table, get_verdict_name(compared_case));
    add_estimate_cells(table, compared_case->time.ratio);
    for (size_t i = 0; i < G_N_ELEMENTS(data_metrics); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(column_sides); j++)
            table_add_side_metric(table, compared_case->result, column_sides[j], data_metrics[i]);
    }
    table_add_raw_number(table, compared_case->saved_ns_per_op);
    table_add_raw_number(table, compared_case->retained_bytes[SIDE_BASE]);
    table_add_raw_number(table, compared_case->retained_bytes[SIDE_HEAD]);
    table_add_raw_number(table, compared_case->saving.cpu_ms.median);
    add_estimate_cells(table, compared_case->saving.cpu_fraction);
    table_add_raw_number(table, round(compared_case->saving.heap_bytes));
    if (run_compares_layouts(run))
        table_add_cell(table, run_get_compared_layout(run, SIDE_BASE));
}

void add_comparison_tables(struct document *document, const struct subject_comparison *comparison)
{
    add_time_table(document, comparison);
    add_memory_table(document, comparison);
    document->data = create_comparison_data_table(comparison->run);
    for (size_t i = 0; i < comparison->cases->len; i++)
        add_comparison_data_row(document->data, comparison->run, comparison->cases->pdata[i]);
}
