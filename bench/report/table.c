#include "report/table.h"

#include "util/intern.h"

static void clear_column(void *element)
{
    struct column *column = element;
    g_free(column->name);
}

static void clear_cell(void *element)
{
    struct cell *cell = element;
    g_free(cell->text);
}

struct table *table_new(const char *column_spec)
{
    struct table *table = g_new(struct table, 1);
    *table = (struct table){g_array_new(false, false, sizeof(struct column)),
                            g_array_new(false, false, sizeof(struct cell))};
    g_array_set_clear_func(table->columns, clear_column);
    g_array_set_clear_func(table->cells, clear_cell);
    g_auto(GStrv) names = g_strsplit(column_spec, "|", -1);
    for (char **name = names; *name; name++) {
        const bool is_numeric = **name == '>';
        table_add_column(table, is_numeric ? *name + 1 : *name, is_numeric);
    }
    return table;
}

void table_add_column(struct table *table, const char *name, bool is_numeric)
{
    struct column column = {g_strdup(name), is_numeric};
    g_array_append_val(table->columns, column);
}

void table_free(struct table *table)
{
    if (!table)
        return;
    g_array_unref(table->columns);
    g_array_unref(table->cells);
    g_free(table);
}

void table_add_cell(struct table *table, const char *text)
{
    struct cell cell = {g_utf8_make_valid(text, -1), NAN};
    g_array_append_val(table->cells, cell);
}

void table_add_cellf(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_add_cell(table, text);
}

void table_add_subject_cell(struct table *table, const char *subject_label, const char *text)
{
    table_add_cell(table, text);
    g_array_index(table->cells, struct cell, table->cells->len - 1).subject =
        intern_string(subject_label);
}

void table_add_number(struct table *table, double value, const char *text, const char *unit)
{
    struct cell cell = {isfinite(value) ? g_strconcat(text, unit, nullptr) : g_strdup(""), value};
    g_array_append_val(table->cells, cell);
}

size_t table_get_row_count(const struct table *table)
{
    return table->columns->len ? table->cells->len / table->columns->len : 0;
}

const struct cell *table_get_cell(const struct table *table, size_t row, size_t column)
{
    return &g_array_index(table->cells, struct cell, row * table->columns->len + column);
}
