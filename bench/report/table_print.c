/* The printing functions of report/table.h. */
#include "report/table.h"
#include "report/text.h"
#include "results/json_text.h"
#include "util/csv.h"
#include "util/number.h"

#include <jansson.h>
#include <libsmartcols.h>
#include <stdio.h>
#include <string.h>

#define COLUMN_SEPARATOR "  "
#define NO_COLUMN SIZE_MAX

static size_t compute_column_width(const struct table *table, size_t column)
{
    glong width = g_utf8_strlen(table_get_column(table, column)->name, -1);
    for (size_t row = 0; row < table_get_row_count(table); row++)
        width = MAX(width, g_utf8_strlen(table_get_cell(table, row, column)->text, -1));
    return (size_t)width;
}

/*
 * Returns TERMINAL_COLUMNS minus the width of all columns other than `column`, but at least
 * MIN_WIDTH.
 */
static size_t compute_available_width(const struct table *table, size_t column)
{
    constexpr int MIN_WIDTH = 12;
    size_t used_width = 0;
    for (size_t i = 0; i < table->columns->len; i++) {
        if (i != column)
            used_width += compute_column_width(table, i) + strlen(COLUMN_SEPARATOR);
    }
    return TERMINAL_COLUMNS - MIN(used_width, TERMINAL_COLUMNS - MIN_WIDTH);
}

/*
 * Wraps `text` to `width` characters, and stores the first fragment in `column` of `line` and the
 * other fragments in new lines of `output`. A word longer than `width`, such as a policy spec, is
 * split too, after a comma if the word has one.
 */
static void wrap_cell_into_lines(struct libscols_table *output, struct libscols_line *line,
                                 size_t column, const char *text, size_t width)
{
    g_auto(GStrv) wrapped_lines = wrap_text(text, width);
    for (size_t i = 0; wrapped_lines[i]; i++) {
        for (const char *remainder = wrapped_lines[i]; *remainder;) {
            g_autofree char *fragment =
                g_utf8_substring(remainder, 0, MIN(g_utf8_strlen(remainder, -1), (glong)width));
            char *comma = remainder[strlen(fragment)] ? strrchr(fragment, ',') : nullptr;
            if (comma)
                comma[1] = '\0';
            scols_line_set_data(line ? line : scols_table_new_line(output, nullptr), column,
                                fragment);
            line = nullptr;
            remainder += strlen(fragment);
        }
    }
}

void table_print_wrapped_text(const struct table *table, size_t wrapped_column)
{
    const size_t wrapped_width =
        wrapped_column == NO_COLUMN ? 0 : compute_available_width(table, wrapped_column);
    struct libscols_table *output = scols_new_table();
    scols_table_set_column_separator(output, COLUMN_SEPARATOR);
    scols_table_set_termforce(output, SCOLS_TERMFORCE_NEVER); /* Never truncate a number. */
    for (size_t i = 0; i < table->columns->len; i++) {
        const struct column *column = table_get_column(table, i);
        scols_table_new_column(output, column->name, 0, column->is_numeric ? SCOLS_FL_RIGHT : 0);
    }
    for (size_t row = 0; row < table_get_row_count(table); row++) {
        struct libscols_line *line = scols_table_new_line(output, nullptr);
        for (size_t i = 0; i < table->columns->len; i++) {
            const char *text = table_get_cell(table, row, i)->text;
            if (i == wrapped_column)
                wrap_cell_into_lines(output, line, i, text, wrapped_width);
            else
                scols_line_set_data(line, i, text);
        }
    }
    scols_print_table(output);
    scols_unref_table(output);
}

/*
 * Appends `text` to `output` as a CSV field. A cell of a numeric `column` is not escaped, so that a
 * negative number is not escaped as a spreadsheet formula.
 */
static void append_csv_cell(GString *output, const struct table *table, size_t column,
                            const char *text)
{
    const char terminator = column + 1 < table->columns->len ? ',' : '\n';
    if (table_get_column(table, column)->is_numeric)
        g_string_append_c(g_string_append(output, text), terminator);
    else
        csv_append_cell(output, text, terminator);
}

static void print_table_as_csv(const struct table *table)
{
    g_autoptr(GString) output = g_string_new(nullptr);
    for (size_t i = 0; i < table->columns->len; i++)
        append_csv_cell(output, table, i, table_get_column(table, i)->name);
    for (size_t row = 0; row < table_get_row_count(table); row++) {
        for (size_t i = 0; i < table->columns->len; i++)
            append_csv_cell(output, table, i, table_get_cell(table, row, i)->text);
    }
    (void)fwrite(output->str, 1, output->len, stdout);
}

/*
 * Returns `text` as a JSON value. An integer above 2^53 becomes a string, since many JSON readers
 * would round it to a double.
 */
static json_t *encode_numeric_cell(const char *text)
{
    if (!*text)
        return json_null();
    u128 integer;
    const bool has_only_digits = !text[strspn(text, "0123456789")];
    if (!has_only_digits || parse_u128(text, &integer))
        return json_real(g_ascii_strtod(text, nullptr));
    return integer <= (u128)1 << 53 ? json_integer((json_int_t)integer) : json_string(text);
}

static void print_table_as_json(const struct table *table)
{
    printf("[");
    for (size_t row = 0; row < table_get_row_count(table); row++) {
        json_auto_t *object = json_object();
        for (size_t i = 0; i < table->columns->len; i++) {
            const struct column *column = table_get_column(table, i);
            const char *text = table_get_cell(table, row, i)->text;
            json_object_set_new(object, column->name,
                                column->is_numeric ? encode_numeric_cell(text) : json_string(text));
        }
        g_autofree char *escaped = format_json(object, JSON_REAL_PRECISION(6));
        printf("%s\n  %s", row ? "," : "", escaped);
    }
    printf("\n]\n");
}

void table_print(const struct table *table, enum output_format format)
{
    switch (format) {
    case FORMAT_TABLE:
        table_print_wrapped_text(table, NO_COLUMN);
        break;
    case FORMAT_CSV:
        print_table_as_csv(table);
        break;
    case FORMAT_JSON:
        print_table_as_json(table);
        break;
    }
}
