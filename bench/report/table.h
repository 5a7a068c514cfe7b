/* A table of formatted cells. table_print.c prints it as aligned text, CSV or JSON. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include <glib.h>
#include <math.h>

enum output_format { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON };

struct column {
    char *name;
    bool is_numeric;
};

struct cell {
    char *text;
    double sort_key;     /* The value of a formatted number; NaN for text. */
    const char *subject; /* The interned label of the row's subject, or NULL. */
};

struct table {
    GArray *columns;
    GArray *cells; /* In row-major order. */
};

/*
 * Returns a new table with no rows. `column_spec` lists the column names, separated by |. A >
 * before a name marks a numeric column.
 */
struct table *table_new(const char *column_spec);
void table_add_column(struct table *table, const char *name, bool is_numeric);

/* Frees `table` with its columns and cells. Does nothing if `table` is NULL. */
void table_free(struct table *table);

typedef struct table Table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/*
 * Appends a cell with `text` to `table`. For CSV and JSON output, a numeric cell must be an
 * unformatted number or "".
 */
void table_add_cell(struct table *table, const char *text);
void table_add_cellf(struct table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * Appends `text` to `table` as the first cell of a row. The HTML page filters rows by
 * `subject_label`.
 */
void table_add_subject_cell(struct table *table, const char *subject_label, const char *text);

static inline void table_add_subject_label_cell(struct table *table, const char *label)
{
    table_add_subject_cell(table, label, label);
}

/*
 * Appends a cell that shows `text` and `unit` and sorts by `value`. The cell is empty if `value` is
 * not finite.
 */
void table_add_number(struct table *table, double value, const char *text, const char *unit);

size_t table_get_row_count(const struct table *table);
const struct cell *table_get_cell(const struct table *table, size_t row, size_t column);

static inline const struct column *table_get_column(const struct table *table, size_t index)
{
    return &g_array_index(table->columns, struct column, index);
}

/* Prints `table` to stdout. */
void table_print(const struct table *table, enum output_format format);

/*
 * Prints `table` as aligned text, and wraps the cells of `wrapped_column` to fit TERMINAL_COLUMNS.
 */
void table_print_wrapped_text(const struct table *table, size_t wrapped_column);

#endif
