#include "report/sections/case_outcomes.h"

#include "analysis/heap_anomalies.h"
#include "report/sections/case_names.h"
#include "report/sections/unrecorded_ops.h"

static void add_incomplete_case_warnings(struct document *document, const struct run *run)
{
    g_autoptr(GHashTable) reported_reasons = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        char *reason = result->incomplete_reason;
        if (reason && g_hash_table_add(reported_reasons, reason))
            document_add_warning(document, "Not measured", reason);
    }
}

static struct short_string format_byte_metric(const struct case_result *result,
                                              enum metric_id metric)
{
    return format_bytes(get_metric_median(result, metric));
}

static void add_heap_anomaly_warning(struct document *document, const struct heap_anomaly *anomaly)
{
    const struct case_result *result = anomaly->result;
    g_autofree char *case_name = case_key_format(&result->key);
    g_autoptr(GString) text = g_string_new(case_name);
    switch (anomaly->kind) {
    case HEAP_ANOMALY_RETAINED:
        g_string_append_printf(
            text, " still holds %s after every array is freed. That is a pool, or a leak.",
            format_byte_metric(result, METRIC_KEPT_BYTES).text);
        document_add_warning(document, "Kept", text->str);
        break;
    case HEAP_ANOMALY_UNOBSERVED:
        g_string_append_printf(text,
                               " has a capacity of %s, but only %s of heap was seen. Either its "
                               "memory comes from elsewhere, and its heap figures are too low, or "
                               "ARRAY_CAPACITY does not count items.",
                               format_byte_metric(result, METRIC_PEAK_BYTES).text,
                               format_byte_metric(result, METRIC_PEAK_HEAP_BYTES).text);
        document_add_warning(document, "Unseen", text->str);
        break;
    }
}

static void add_measurement_warnings(struct document *document, const struct run *run)
{
    g_autoptr(GArray) anomalies = find_heap_anomalies(run);
    for (size_t i = 0; i < anomalies->len; i++)
        add_heap_anomaly_warning(document, &g_array_index(anomalies, struct heap_anomaly, i));
    add_incomplete_case_warnings(document, run);
    add_unrecorded_ops_warning(document, run);
}

/*
 * Returns a new string that names the case of the error in `result`. A comparison stores the errors
 * of both sides under B's key.
 */
static char *format_error_case_name(const struct run *run, const struct case_result *result)
{
    if (run_compares_layouts(run)) {
        struct case_key key = result->key;
        key.subject = run_get_side_label(run, result->is_base_error ? SIDE_BASE : SIDE_HEAD);
        key.layout = "";
        return case_key_format(&key);
    }
    const struct subject_id base = run_get_compared_subject(run, SIDE_BASE);
    const struct subject_id subject =
        result->is_base_error && *base.name ? base : case_key_get_subject(&result->key);
    return format_labeled_case_name(run, result->key, subject);
}

static void add_error_row(struct table *table, const struct run *run,
                          const struct case_result *result, const char *reason)
{
    g_autofree char *case_name = format_error_case_name(run, result);
    table_add_cell(table, case_name);
    table_add_cell(table, reason);
}

void add_failed_and_skipped_case_tables(struct document *document, const struct run *run)
{
    constexpr size_t MAX_TERMINAL_ROWS = 12;
    struct table *failed_table = table_new("case|cause"), *skipped_table = table_new("case|reason");
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        if (result->failure_reason)
            add_error_row(failed_table, run, result, result->failure_reason);
        else if (result->skip_reason)
            add_error_row(skipped_table, run, result, result->skip_reason);
    }
    const size_t failed_count = table_get_row_count(failed_table);
    const size_t skipped_count = table_get_row_count(skipped_table);
    const bool fits_terminal = skipped_count <= (run_is_brief(run) ? 0 : MAX_TERMINAL_ROWS);
    if (failed_count)
        document_add_finding(document, "Failed", "%zu of %u cases failed, and have no times.",
                             failed_count, run->results->len);
    if (!fits_terminal)
        document_add_finding(document, "Skipped", "%zu of %u cases; summary.md gives each reason.",
                             skipped_count, run->results->len);
    add_measurement_warnings(document, run);
    document_add_table(document, VISIBLE_IN_TERMINAL, "Failed cases", nullptr, failed_table);
    document_add_table(document, fits_terminal ? VISIBLE_IN_TERMINAL : VISIBLE_IN_SUMMARY,
                       "Skipped cases", nullptr, skipped_table);
}
