#include "report/sections/descriptions.h"

#include "report/sections/series_labels.h"
#include "report/text.h"

#include <string.h>

/*
 * Returns the spec of `subject` if it is a policy with a name= value. Otherwise returns the
 * `summary` of its metadata, which may be NULL.
 */
static const char *get_subject_definition(const struct run *run, struct subject_id subject)
{
    if (!subject.is_container && strcmp(run_get_policy_label(run, subject.name), subject.name) != 0)
        return subject.name;
    return metadata_get_subject(&run->metadata, subject)->summary;
}

/* Appends a separator to `text` unless `text` is empty, and returns `text`. */
static GString *append_clause_separator(GString *text)
{
    return g_string_append(text, text->len ? "; " : "");
}

static void append_config_clauses(GString *text, const struct case_key *key)
{
    if (g_str_has_prefix(key->layout, "inline:"))
        g_string_append_printf(
            append_clause_separator(text),
            "in growbench's small array, which keeps %s items inside its own object",
            key->layout + strlen("inline:"));
    if (strcmp(key->resize_method, "pool") == 0)
        g_string_append(append_clause_separator(text),
                        "with its memory from a pool, and not from malloc");
    if (strcmp(key->resize_method, "copy") == 0)
        g_string_append(append_clause_separator(text),
                        "each resize allocates a new block and copies every item");
}

struct table *build_subject_table(const char *column_names, const GPtrArray *series_list)
{
    struct table *table = table_new(column_names);
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        const char *definition =
            get_subject_definition(series->run, case_key_get_subject(series->key));
        g_autoptr(GString) description = g_string_new(definition);
        if (!series->is_container)
            append_config_clauses(description, series->key);
        if (!description->len)
            continue;
        table_add_subject_label_cell(table, format_series_label(series));
        table_add_cell(table, description->str);
    }
    return table;
}

void append_subject_description(GString *text, const struct run *run, const char *alias,
                                struct subject_id subject, const char *label)
{
    g_string_append_printf(text, "%s is %s", alias, label);
    const char *definition = get_subject_definition(run, subject);
    if (definition)
        g_string_append_printf(text, " (%s)", definition);
    if (!subject.is_container && run->metadata.uses_default_resize_methods &&
        strcmp(run_get_default_resize_method(run, subject.name), "copy") == 0)
        g_string_append(text, ", which resizes by copy");
    g_string_append(text, ".\n");
}

void append_workload_description(GString *text, const struct run *run)
{
    constexpr int MAX_LISTED_WORKLOADS = 12;
    g_autoptr(GPtrArray) workloads = g_ptr_array_new();
    struct size_range sizes = {.min_n = NO_SIZE};
    bool has_file_workload = false;
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        string_set_add_member(workloads, result->key.workload);
        if (result->key.n == NO_SIZE) {
            has_file_workload = true;
            continue;
        }
        sizes.min_n = MIN(sizes.min_n, result->key.n);
        sizes.max_n = MAX(sizes.max_n, result->key.n);
    }
    g_string_append_printf(text, "the workload%s ", get_plural_suffix(workloads->len));
    append_comma_separated_list(text, workloads, MAX_LISTED_WORKLOADS);
    if (sizes.min_n == NO_SIZE)
        return;
    sizes.count = sizes.max_n > sizes.min_n ? 2 : 1; /* Only the endpoints are shown. */
    g_string_append_printf(text, ", with %s items%s", format_size_range(sizes).text,
                           has_file_workload ? " where no file sets the size" : "");
}
