#include "report/sections/count_table.h"

#include "report/text.h"

/*
 * Returns whether the output has a column for `metric`. METRIC_MEAN_LIVE_BYTES is omitted, since it
 * does not depend on the policy.
 */
static bool is_output_column(enum metric_id metric)
{
    return metric_descriptors[metric].source == SOURCE_MODEL && metric != METRIC_MEAN_LIVE_BYTES;
}

struct table *create_count_table(enum output_format format)
{
    if (format == FORMAT_TABLE)
        return table_new("case|>reallocs|>copied|>shifted|>waste|>unused|>peak");
    struct table *table = table_new(CASE_KEY_COLUMNS);
    for (enum metric_id i = 0; i < METRIC_COUNT; i++) {
        if (is_output_column(i))
            table_add_column(table, metric_descriptors[i].name, true);
    }
    return table;
}

static void add_formatted_counter_row(struct table *table, struct case_key key, const char *label,
                                      const u128 *counters)
{
    g_autofree char *workload = g_strconcat(
        key.workload, key.n == NO_SIZE ? nullptr : " n=", format_size(key.n).text, nullptr);
    key.subject = label;
    key.workload = workload;
    key.n = NO_SIZE;
    g_autofree char *name = case_key_format(&key);
    table_add_cell(table, name);
    table_add_cell(table, format_abbreviated_count(counters[METRIC_REALLOCS]).text);
    table_add_cell(table, format_bytes((double)counters[METRIC_COPY_BYTES]).text);
    table_add_cell(table, format_bytes((double)counters[METRIC_SHIFTED_BYTES]).text);
    table_add_cell(
        table, format_percent(compute_unused_fraction((double)counters[METRIC_MEAN_WASTED_BYTES],
                                                      (double)counters[METRIC_MEAN_LIVE_BYTES]))
                   .text);
    table_add_cell(table, format_bytes((double)counters[METRIC_WASTED_BYTES]).text);
    table_add_cell(table, format_bytes((double)counters[METRIC_PEAK_BYTES]).text);
}

void add_count_table_row(struct table *table, enum output_format format, const struct case_key *key,
                         const char *label, const u128 *counters)
{
    if (format == FORMAT_TABLE) {
        add_formatted_counter_row(table, *key, label, counters);
        return;
    }
    table_add_key(table, key);
    for (enum metric_id i = 0; i < METRIC_COUNT; i++) {
        if (is_output_column(i))
            table_add_cell(table, format_integer(counters[i]).text);
    }
}

void print_count_table(const struct table *table, enum output_format format)
{
    if (!table_get_row_count(table))
        return;
    if (format != FORMAT_TABLE) {
        table_print(table, format);
        return;
    }
    table_print_wrapped_text(table, 0);
    printf("\n");
    print_paragraph(
        "", "A realloc is a change of capacity. Copied is their cost if each moves the array, and "
            "shifted is what inserts and removals move within it. Waste is the share of the "
            "capacity that is empty, on average; unused is that room at the end, and peak is the "
            "largest capacity. --format csv gives every counter, in full.");
}
