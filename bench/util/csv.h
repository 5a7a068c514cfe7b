/*
 * The project's CSV reader and writer.
 *
 * The reader accepts the dialects that spreadsheets and editors produce: a comma, semicolon, tab or
 * | as the separator, any line ending, a byte-order mark, quoted and padded cells, empty rows, and
 * title rows above the header. Columns may be in any order and letter case. Extra columns are
 * ignored, except that a number in an extra column is an error if the column's name is similar to
 * that of an absent column.
 */
#ifndef UTIL_CSV_H
#define UTIL_CSV_H

#include "util/input.h"
#include "util/number.h"

constexpr int CSV_MAX_ROW_BYTES = 1 << 20;
constexpr int CSV_MAX_TITLE_ROWS = 1000;
/* The maximum length of `csv_format.columns`. A file may have more columns. */
constexpr int CSV_MAX_COLUMNS = 16;

struct csv_row {
    /* Trimmed cells, in the order of the format's columns. An absent cell is "". */
    const char *cells[CSV_MAX_COLUMNS];
    size_t line_number;    /* The 1-based number of the row's first line. */
    const char *lookahead; /* The buffered input after the row, for prefetching; may be partial. */
    char separator;
    bool should_stop; /* The row callback sets this field to stop reading without an error. */
};

/* The classification of a line that starts with #. */
enum csv_line_kind { CSV_LINE_COMMENT, CSV_LINE_ROW, CSV_LINE_AMBIGUOUS };

struct csv_format {
    const char *const *columns;   /* The NULL-terminated column names. */
    size_t required_column_count; /* The number of leading `columns` that the header must have. */

    /* Called for each non-empty row. Returns false and sets `error` to reject the row. */
    bool (*handle_row)(void *user_data, struct csv_row *row, GError **error);

    /* Optional. Called for each comment, without the #, and for each title row. */
    bool (*handle_comment)(void *user_data, const char *text, GError **error);

    /*
     * Optional. Classifies a line that starts with # and no space, which may be a row whose first
     * cell starts with #. `row` holds the line's cells. If NULL, every such line is a comment.
     */
    enum csv_line_kind (*classify_comment_or_row)(void *user_data, const struct csv_row *row);

    /* If true, a numeric line before any header starts a file that has only the first column. */
    bool header_is_optional;

    /* For each column, NULL or a case-insensitive regex for other names of that column. */
    const char *synonyms[CSV_MAX_COLUMNS];

    /* For each column, NULL or a case-insensitive regex for names to report as ambiguous. */
    const char *possible_synonyms[CSV_MAX_COLUMNS];
};

/*
 * Reads `input` from offset 0, and passes `user_data` to the callbacks of `format`. Returns false
 * and sets `error`, prefixed with the file name and line number, if the file is malformed or a
 * callback fails.
 */
bool csv_read_rows(struct input *input, const struct csv_format *format, void *user_data,
                   GError **error);

/*
 * `parse_error` is what a parser in util/number.h returned for `cell`. Returns true if
 * `parse_error` is NULL. Otherwise sets an `error` that names `column_name`, and returns false.
 */
static inline bool csv_check_cell_parse_error(const char *column_name, const char *cell,
                                              const char *parse_error, GError **error)
{
    if (parse_error)
        return FAIL(error, EXIT_USAGE, "%s '%.40s' %s", column_name, cell, parse_error);
    return true;
}

/* Parses cell `column` of `row` into `*value`. An error names `column_names[column]`. */
static inline bool csv_parse_size_cell(const struct csv_row *row, const char *const *column_names,
                                       size_t column, size_t *value, GError **error)
{
    const char *cell = row->cells[column];
    return csv_check_cell_parse_error(column_names[column], cell, parse_size(cell, value), error);
}

/* Returns whether `cell` may be a digit group of an unquoted number, such as the 000 of 1,000. */
static inline bool csv_is_split_number(const struct csv_row *row, const char *cell)
{
    return cell[0] == '0' && g_ascii_isdigit(cell[1]) && g_ascii_isdigit(cell[2]) && !cell[3] &&
           row->separator == ',';
}

/*
 * Returns whether `cell` is a spreadsheet error value, such as #N/A or #DIV/0!. Such a cell marks a
 * missing value and does not start a comment.
 */
static inline bool csv_is_spreadsheet_error(const char *cell)
{
    return g_regex_match_simple("^#[A-Z/0]+[!?]?$", cell, G_REGEX_RAW, 0);
}

/*
 * Appends `text` to `output` as one cell, followed by `terminator`. Escapes control characters as
 * \xNN, and prefixes an apostrophe to text that would be parsed as a spreadsheet formula or as a
 * comment.
 */
void csv_append_cell(GString *output, const char *text, char terminator);

/*
 * Reverses the escaping of csv_append_cell in `cell`, and returns the original text as a new
 * string.
 */
char *csv_decode_cell(const char *cell);

#endif
