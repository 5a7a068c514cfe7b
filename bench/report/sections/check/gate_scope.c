#include "report/sections/check/gate_scope.h"

#include "report/sections/descriptions.h"
#include "report/sections/unrecorded_ops.h"
#include "report/text.h"

/* Adds a warning that lists `names` between `prefix` and `suffix`, unless `names` is empty. */
static void add_name_list_warning(struct document *document, const char *topic, const char *prefix,
                                  const GPtrArray *names, const char *suffix)
{
    if (!names->len)
        return;
    g_autoptr(GString) text = g_string_new(prefix);
    for (size_t i = 0; i < names->len; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    g_string_append(text, suffix);
    document_add_warning(document, topic, text->str);
}

static void add_coverage_warnings(struct document *document, const struct run *run,
                                  const struct gate_result *gate)
{
    const struct gate_metadata *metadata = &run->metadata.gate;
    g_autoptr(GPtrArray) missing_counters = g_ptr_array_new();
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        if (gate->is_missing_in_base[metric])
            string_set_add_member(missing_counters, metric_descriptors[metric].name);
    }
    add_name_list_warning(
        document, "Formula only", "Of ", metadata->formula_labels,
        " this tested only the formula, in growbench's own array, and none of your "
        "container's code. For that, use --peer file:ADAPTER --base-ref REF.");
    add_name_list_warning(document, "Not compared", "The base does not have ", missing_counters,
                          ".");
    add_name_list_warning(document, "Shared", "Both sides use the same ", metadata->shared_paths,
                          ", so no change there was checked.");
    if (metadata->base_reads_only_adapter)
        document_add_warning(document, "Only the adapter",
                             "No other file comes from the base commit. If the container lies "
                             "elsewhere, no change to it was checked.");
    if (metadata->has_same_code)
        document_add_finding(document, "Same code",
                             "Both sides run the same machine code, so they were not timed.");
    add_unrecorded_ops_warning(document, run);
}

static void add_gate_scope_description(struct document *document, const struct run *run)
{
    constexpr int MAX_LISTED_SUBJECTS = 6;
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        string_set_add_member(labels,
                              run_get_subject_label(run, case_key_get_subject(&result->key)));
    }
    document->introduction =
        "This is a performance gate. It compares the code as it is now with its base, "
        "which is an earlier commit or stored counts, and fails if it got worse.";
    GString *text = document->description;
    g_string_printf(text, "%u case%s of ", run->results->len, get_plural_suffix(run->results->len));
    append_comma_separated_list(text, labels, MAX_LISTED_SUBJECTS);
    g_string_append(text, ", on ");
    append_workload_description(text, run);
    g_string_append(text, ".\n");
}

static struct table *build_layer_table(const struct gate_result *gate)
{
    static const char *const descriptions[LAYER_COUNT] = {
        [LAYER_COUNTERS] = "exact counts, such as reallocs and wasted bytes",
        [LAYER_INSTRUCTIONS] = "the instructions that the CPU runs",
        [LAYER_TIME] = "warm times, taken in pairs"};
    struct table *table = table_new("layer|compares|>checks|>failed|>no verdict");
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++) {
        const struct check_totals *totals = &gate->layer_totals[layer];
        table_add_cell(table, layer_names[layer]);
        table_add_cell(table, descriptions[layer]);
        table_add_cellf(table, "%zu", totals->check_count);
        table_add_cellf(table, "%zu", totals->failed_count);
        table_add_cellf(table, "%zu", totals->no_verdict_count);
    }
    return table;
}

void add_gate_scope_section(struct document *document, const struct run *run,
                            const struct gate_result *gate)
{
    add_coverage_warnings(document, run, gate);
    if (!run->results->len)
        return;
    add_gate_scope_description(document, run);
    document_add_table(document, VISIBLE_IN_SUMMARY, "What was checked", nullptr,
                       build_layer_table(gate));
}
