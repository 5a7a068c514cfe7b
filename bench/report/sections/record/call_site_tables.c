#include "report/sections/record/call_site_tables.h"

#include "analysis/change_selection.h"
#include "analysis/profile_assessment.h"
#include "report/cells.h"

#include <string.h>

constexpr int MAX_SUMMARY_ROWS = 24;
constexpr int LOCATION_COLUMN_WIDTH = 30;

char *format_call_site_location(const struct call_site *call_site, size_t max_length)
{
    if (*call_site->source.location)
        return g_strdup(call_site->source.location);
    const char *frames = call_site->own_calls;
    const char *first_separator = strstr(frames, " < ");
    if (!first_separator || strlen(frames) <= max_length)
        return g_strdup(frames);
    const char *end = first_separator;
    for (const char *next = end; next && (size_t)(next - frames) <= max_length;
         next = strstr(next + 1, " < "))
        end = next;
    return g_strndup(frames, (size_t)(end - frames));
}

char *format_call_site_caller(const struct call_site *call_site)
{
    const struct call_site_source *source = &call_site->source;
    if (!*source->location || source->container != CONTAINER_UNKNOWN ||
        source->language == LANGUAGE_PYTHON)
        return nullptr;
    g_auto(GStrv) frames = g_strsplit(call_site->own_calls, " < ", 3);
    if (g_strv_length(frames) < 2)
        return nullptr;
    const char *parenthesis = strrchr(frames[1], '(');
    return parenthesis ? g_strndup(parenthesis + 1, strcspn(parenthesis + 1, ")"))
                       : g_strdup(frames[1]);
}

/* Appends the kind of `change` and its value, if it has one, to `table`. `change` may be NULL. */
static void add_change_cell(struct table *table, const struct call_site_change *change)
{
    if (!change)
        table_add_cell(table, "");
    else if (change->kind == CHANGE_FACTOR || change->kind == CHANGE_INITIAL_CAPACITY ||
             change->kind == CHANGE_INLINE)
        table_add_cellf(table, "%s %g", change_kind_names[change->kind], change->value);
    else
        table_add_cell(table, change_kind_names[change->kind]);
}

static void add_count_cell(struct table *table, uint64_t count)
{
    table_add_number(table, (double)count, format_count(count).text, "");
}

/*
 * Appends to `table` a cell with the sign of `value` and `magnitude`, its formatted absolute value.
 */
static void add_signed_number_cell(struct table *table, double value, struct short_string magnitude)
{
    table_add_number(table, value, prepend_sign(value, magnitude).text, "");
}

static void add_bytes_cell(struct table *table, double bytes)
{
    add_signed_number_cell(table, bytes, format_bytes(fabs(bytes)));
}

static void add_percentage_cell(struct table *table, double part, double whole)
{
    table_add_number(table, part, format_ratio_as_percent(part, whole).text, "");
}

static bool has_known_container(const struct profile *profile, size_t row_count)
{
    for (size_t i = 0; i < row_count; i++) {
        if (profile_get_call_site(profile, i)->source.container != CONTAINER_UNKNOWN)
            return true;
    }
    return false;
}

/* Omits the columns that would be empty, so that the table fits in a terminal. */
static struct table *build_cost_table(const struct profile *profile, size_t max_row_count)
{
    const size_t row_count = MIN(max_row_count, profile->call_sites->len);
    const bool has_container_column = has_known_container(profile, row_count);
    g_autofree char *columns = g_strdup_printf(
        ">site|%s>arrays|>reallocs|>ms|%s>unused|change|location",
        has_container_column ? "container|" : "", profile->has_shift_data ? ">shift ms|" : "");
    struct table *table = table_new(columns);
    for (size_t i = 0; i < row_count; i++) {
        const struct call_site *call_site = profile_get_call_site(profile, i);
        g_autofree char *location = format_call_site_location(call_site, LOCATION_COLUMN_WIDTH);
        add_count_cell(table, i + 1);
        if (has_container_column)
            table_add_cell(table, container_type_names[call_site->source.container]);
        add_count_cell(table, call_site->arrays);
        add_count_cell(table, call_site->reallocs);
        table_add_number(table, call_site->ms, format_ms(call_site->ms).text, "");
        if (profile->has_shift_data)
            table_add_number(table, call_site->shifts.ms, format_ms(call_site->shifts.ms).text, "");
        add_bytes_cell(table, (double)call_site->peak_wasted_bytes);
        add_change_cell(table, call_site_find_best_change(call_site, profile));
        g_autofree char *caller = format_call_site_caller(call_site);
        table_add_cellf(table, "%s%s%s", location, caller ? " < " : "", caller ? caller : "");
    }
    return table;
}

static struct table *build_policy_table(const struct profile *profile)
{
    struct table *table = table_new(">site|policy|resize method|>element size|>median length|>max "
                                    "length|>wasted|inferred ops|trace");
    for (size_t i = 0; i < MIN(MAX_SUMMARY_ROWS, profile->call_sites->len); i++) {
        const struct call_site *call_site = profile_get_call_site(profile, i);
        if (!call_site->arrays) /* A call site that only shifts has no policy. */
            continue;
        add_count_cell(table, i + 1);
        table_add_cellf(table, "%s%s", call_site->rule,
                        call_site->is_quadratic ? " (quadratic)" : "");
        table_add_cell(table, call_site->move);
        add_count_cell(table, call_site->elem_size);
        add_count_cell(table, call_site->median_length);
        add_count_cell(table, call_site->longest_length);
        add_bytes_cell(table, (double)call_site->wasted_bytes);
        table_add_cell(table, call_site->guessed);
        table_add_cellf(table, "%s%s", call_site->trace, call_site->is_sample ? " (a sample)" : "");
    }
    return table;
}

static struct table *build_call_stack_table(const struct profile *profile)
{
    struct table *table = table_new(">site|frames, innermost first");
    for (size_t i = 0; i < MIN(MAX_SUMMARY_ROWS, profile->call_sites->len); i++) {
        add_count_cell(table, i + 1);
        table_add_cell(table, profile_get_call_site(profile, i)->where);
    }
    return table;
}

static void add_change_savings_row(struct table *table, const struct profile *profile,
                                   size_t call_site_index, const struct call_site_change *change)
{
    add_count_cell(table, call_site_index + 1);
    add_change_cell(table, change);
    add_signed_number_cell(table, change->saved_reallocs,
                           format_count(round_to_json_integer(fabs(change->saved_reallocs))));
    add_signed_number_cell(table, change->saved_ms, format_ms(fabs(change->saved_ms)));
    add_percentage_cell(table, change->saved_ms, profile->cpu_ms);
    add_bytes_cell(table, change->saved_resident_bytes);
    add_percentage_cell(table, change->saved_resident_bytes, (double)profile->peak_rss_bytes);
    add_bytes_cell(table, change->saved_heap_bytes);
}

static struct table *build_change_savings_table(const struct profile *profile)
{
    struct table *table =
        table_new(">site|change|>reallocs|>ms|>of CPU time|>memory|>of peak|>heap");
    for (size_t i = 0; i < MIN(PRIMARY_CALL_SITE_COUNT, profile->call_sites->len); i++) {
        const struct call_site *call_site = profile_get_call_site(profile, i);
        for (enum change_kind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
            const struct call_site_change *change =
                call_site_find_best_change_in(call_site, profile, 1U << kind);
            if (change)
                add_change_savings_row(table, profile, i, change);
        }
    }
    return table;
}

/* The cell writer and the column type for each type in call_site_fields.def. */
#define ADD_STRING_CELL table_add_cell
#define ADD_INTEGER_CELL(table, value) table_add_cell(table, format_integer(value).text)
#define ADD_REAL_CELL table_add_raw_number
constexpr bool IS_STRING_NUMERIC = false;
constexpr bool IS_INTEGER_NUMERIC = true;
constexpr bool IS_REAL_NUMERIC = true;

static void add_call_site_data_row(struct table *table, const struct call_site *call_site,
                                   const struct profile *profile)
{
    const struct call_site_change *change = call_site_find_best_change(call_site, profile);
#define CALL_SITE_FIELD(type, name) ADD_##type##_CELL(table, call_site->name);
#include "results/call_site_fields.def"
    add_change_cell(table, change);
    table_add_raw_number(table, change ? change->saved_reallocs : NAN);
    table_add_raw_number(table, change ? change->saved_ms : NAN);
    table_add_raw_number(table, change ? change->saved_resident_bytes : NAN);
    table_add_cell(table, call_site->source.location);
    table_add_cell(table, container_type_names[call_site->source.container]);
    table_add_cell(table, diagnosis_names[diagnose_call_site(call_site, profile)]);
    table_add_raw_number(table, round(call_site->shifts.count));
    table_add_raw_number(table, round(call_site->shifts.bytes));
    table_add_raw_number(table, call_site->shifts.ms);
}

/* Returns the table for CSV and JSON output. Scripts depend on the order of its columns. */
static struct table *build_call_site_data_table(const struct profile *profile)
{
    struct table *table = table_new("");
#define CALL_SITE_FIELD(type, name) table_add_column(table, #name, IS_##type##_NUMERIC);
#include "results/call_site_fields.def"
    table_add_column(table, "change", false);
    table_add_column(table, "saved_reallocs", true);
    table_add_column(table, "saved_ms", true);
    table_add_column(table, "saved_resident_bytes", true);
    table_add_column(table, "source_location", false);
    table_add_column(table, "container", false);
    table_add_column(table, "diagnosis", false);
    table_add_column(table, "shift_count", true);
    table_add_column(table, "shifted_bytes", true);
    table_add_column(table, "shift_ms", true);
    for (size_t i = 0; i < profile->call_sites->len; i++)
        add_call_site_data_row(table, profile_get_call_site(profile, i), profile);
    return table;
}

void add_call_site_tables(struct document *document, const struct profile *profile)
{
    document->data = build_call_site_data_table(profile);
    document_select_chapter(document, "Call sites", nullptr);
    document_add_table(document, VISIBLE_IN_TERMINAL, "Costliest call sites",
                       "A realloc is any change of capacity, the first allocation included; ms is "
                       "the time of the resizes. Unused capacity is measured at the heap's peak. "
                       "The change is the best one offered, however little it saves.",
                       build_cost_table(profile, PRIMARY_CALL_SITE_COUNT));
    document_add_table(document, VISIBLE_IN_SUMMARY, "Savings by kind of change",
                       "The best change of each kind; a negative saving is a cost. The table "
                       "includes changes that only the container's maintainers can make, such as "
                       "the growth factor of Python's list. Memory is what is resident at the "
                       "program's peak. Heap is what is requested from malloc then, of which a "
                       "large block's unwritten pages are never resident.",
                       build_change_savings_table(profile));
    document_add_table(document, VISIBLE_IN_SUMMARY, "Policies and lengths",
                       "The policy and the element size are inferred, and lengths are in elements. "
                       "Wasted bytes were never written during an array's lifetime, summed over "
                       "the arrays.",
                       build_policy_table(profile));
    document_add_table(document, VISIBLE_IN_SUMMARY, "Call stacks", nullptr,
                       build_call_stack_table(profile));
    if (profile->call_sites->len > PRIMARY_CALL_SITE_COUNT)
        document_add_table(document, VISIBLE_IN_HTML, "All call sites", nullptr,
                           build_cost_table(profile, SIZE_MAX));
}
