#include "cli/commands.h"
#include "cli/options.h"
#include "driver/cases/suite.h"

#include <stdio.h>
#include <string.h>

/* LIST_COLUMN_ALIASES and LIST_COLUMN_UNRECORDED_OPS exist only with --policies. */
enum list_column {
    LIST_COLUMN_KIND,
    LIST_COLUMN_NAME,
    LIST_COLUMN_RESIZE_METHOD,
    LIST_COLUMN_SUMMARY,
    LIST_COLUMN_SOURCE,
    LIST_COLUMN_ALIASES,
    LIST_COLUMN_UNRECORDED_OPS,
};

/* The first five columns of a row. A NULL field is an empty cell. */
struct list_row {
    const char *kind, *name, *resize_method, *summary, *source;
};

static void add_optional_cell(struct table *table, const char *text)
{
    table_add_cell(table, text ? text : "");
}

static void add_list_row(struct table *table, struct list_row row)
{
    add_optional_cell(table, row.kind);
    add_optional_cell(table, row.name);
    add_optional_cell(table, row.resize_method);
    add_optional_cell(table, row.summary);
    add_optional_cell(table, row.source);
}

static void add_summary_row(struct table *table, const char *kind, const char *name,
                            const char *summary)
{
    add_list_row(table, (struct list_row){.kind = kind, .name = name, .summary = summary});
}

static void add_builtin_policy_rows(struct table *table, bool has_detail_columns)
{
    for (size_t i = 0; grow_policy_at(i); i++) {
        const struct grow_policy *policy = grow_policy_at(i);
        add_list_row(table, (struct list_row){.kind = "policy",
                                              .name = policy->name,
                                              .resize_method = resize_method_names[policy->move],
                                              .summary = policy->summary,
                                              .source = policy->evidence});
        if (has_detail_columns) {
            add_optional_cell(table, policy->aliases);
            add_optional_cell(table, policy->unrecorded);
        }
    }
}

static void add_policy_family_rows(struct table *table)
{
    add_summary_row(table, "policy", "geometric:factor=F,min=M,shrink=S", "a constant factor");
    add_summary_row(table, "policy", "linear:step=N", "a constant step");
    add_summary_row(table, "policy", "cpython:share=S,add=N,round=N,min=M",
                    "cpython with other constants");
    add_summary_row(table, "policy", "expr:EXPRESSION", "your own formula in C");
    add_summary_row(table, "policy", "file:FILE.c", "your own struct grow_policy");
}

static void add_container_rows(struct table *table)
{
    for (const struct subject *container = builtin_containers; container->name; container++)
        add_list_row(table, (struct list_row){.kind = "peer",
                                              .name = container->name,
                                              .summary = container->summary,
                                              .source = container->package});
    add_summary_row(table, "peer", "file:ADAPTER.c", "your own container, in C or C++");
}

/*
 * Returns a new string with the spec syntax of `kind`, such as "extend:chunk=K" or "trace:FILE", or
 * NULL if `kind` has no parameter.
 */
static char *format_workload_syntax(const struct workload_kind *kind)
{
    if (!kind->parameter_name)
        return nullptr;
    const bool is_placeholder = g_ascii_isupper(*kind->parameter_name);
    return g_strdup_printf("%s:%s%s", kind->name, kind->parameter_name, is_placeholder ? "" : "=K");
}

static void add_workload_rows(struct table *table)
{
    for (const struct workload_kind *kind = workload_kinds; kind->name; kind++) {
        g_autofree char *syntax = format_workload_syntax(kind);
        g_autofree char *summary =
            g_strconcat(kind->application_default_n ? "a job that " : "", kind->summary, nullptr);
        add_list_row(table, (struct list_row){.kind = "workload",
                                              .name = kind->name,
                                              .summary = summary,
                                              .source = syntax});
    }
}

static void add_suite_rows(struct table *table)
{
    g_auto(GStrv) names = suite_list_names();
    for (char **name = names; *name; name++) {
        g_autofree char *summary = suite_read_summary(*name);
        add_summary_row(table, "suite", *name, summary);
    }
}

static void add_allocator_rows(struct table *table)
{
    for (const struct allocator *allocator = allocators; allocator->name; allocator++)
        add_list_row(table, (struct list_row){.kind = "allocator",
                                              .name = allocator->name,
                                              .summary = allocator->summary,
                                              .source = allocator->package});
}

static void add_layout_rows(struct table *table)
{
    for (size_t i = 0; layout_names[i]; i++)
        add_summary_row(table, "layout", layout_names[i], layout_summaries[i]);
    add_summary_row(table, "layout", "inline:K",
                    "K items inside the array's own object, and more in a block");
}

static void add_resize_method_rows(struct table *table)
{
    add_summary_row(table, "move", "own", "the policy's own method");
    for (size_t i = 0; resize_method_names[i]; i++)
        add_summary_row(table, "move", resize_method_names[i], resize_method_summaries[i]);
}

static struct table *build_policy_table(void)
{
    struct table *table = table_new("kind|name|move|summary|source|aliases|unrecorded");
    add_builtin_policy_rows(table, true);
    return table;
}

static struct table *build_option_value_table(void)
{
    struct table *table = table_new("kind|name|move|summary|source");
    add_builtin_policy_rows(table, false);
    add_policy_family_rows(table);
    add_container_rows(table);
    add_workload_rows(table);
    add_suite_rows(table);
    add_allocator_rows(table);
    add_layout_rows(table);
    add_resize_method_rows(table);
    return table;
}

/* Returns the text of the cell at `row` and `column`, or "" if `table` has no such column. */
static const char *get_cell_text(const struct table *table, size_t row, enum list_column column)
{
    return column < table->columns->len ? table_get_cell(table, row, column)->text : "";
}

/*
 * Returns a new string with the summary of `row` in `table`, followed by the row's other non-empty
 * cells.
 */
static char *format_list_row_description(const struct table *table, size_t row)
{
    const char *resize_method = get_cell_text(table, row, LIST_COLUMN_RESIZE_METHOD);
    const char *source = get_cell_text(table, row, LIST_COLUMN_SOURCE);
    const char *aliases = get_cell_text(table, row, LIST_COLUMN_ALIASES);
    const char *unrecorded_ops = get_cell_text(table, row, LIST_COLUMN_UNRECORDED_OPS);
    GString *description = g_string_new(get_cell_text(table, row, LIST_COLUMN_SUMMARY));
    if (*resize_method && strcmp(resize_method, resize_method_names[GROW_MOVE_REALLOC]) != 0)
        g_string_append_printf(description, "; resizes by %s", resize_method);
    if (*source)
        g_string_append_printf(description, " [%s]", source);
    if (*aliases)
        g_string_append_printf(description, "; also called %s", aliases);
    if (*unrecorded_ops)
        g_string_append_printf(description, "; not recorded: %s", unrecorded_ops);
    return g_string_free(description, false);
}

/*
 * Prints the rows of `table` as one table per kind, so that each name column is only as wide as
 * necessary.
 */
static void print_tables_by_kind(const struct table *table)
{
    const size_t row_count = table_get_row_count(table);
    size_t row = 0;
    while (row < row_count) {
        if (row > 0)
            putchar('\n');
        const char *kind = get_cell_text(table, row, LIST_COLUMN_KIND);
        g_autofree char *headings = g_strconcat(kind, "|what it is", nullptr);
        g_autoptr(Table) kind_table = table_new(headings);
        while (row < row_count && strcmp(get_cell_text(table, row, LIST_COLUMN_KIND), kind) == 0) {
            g_autofree char *description = format_list_row_description(table, row);
            table_add_cell(kind_table, get_cell_text(table, row, LIST_COLUMN_NAME));
            table_add_cell(kind_table, description);
            row++;
        }
        table_print_wrapped_text(kind_table, 1);
    }
}

enum exit_status execute_list_command(char **argv, GError **error)
{
    gboolean lists_only_policies = false;
    const GOptionEntry entries[] = {
        DEFINE_BOOLEAN_OPTION(
            "policies", &lists_only_policies,
            "List only the built-in policies, with their aliases and unrecorded ops"),
        G_OPTION_ENTRY_NULL,
    };
    const struct usage usage = {
        .summary = "Lists the values that options accept: policies, containers, workloads, suites "
                   "and more.",
        .example = "--format csv",
        .extra_entries = entries,
    };
    g_auto(Options) options = {};
    if (!options_parse(&options, &usage, argv, error))
        return EXIT_USAGE;

    g_autoptr(Table) table =
        lists_only_policies ? build_policy_table() : build_option_value_table();
    if (options.format == FORMAT_TABLE)
        print_tables_by_kind(table);
    else
        table_print(table, options.format);
    return EXIT_OK;
}
