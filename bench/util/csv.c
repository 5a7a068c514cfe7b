#include "util/csv.h"

#include "util/names.h"

#include <csv.h>
#include <errno.h>
#include <string.h>

constexpr int CHUNK_BYTES = 1 << 17;

/* In this file, bit i of a column mask corresponds to `format->columns[i]`. */
struct csv_reader {
    struct input *input;
    const struct csv_format *format;
    void *user_data;

    char *buffer;
    char *cursor;     /* The first unconsumed byte of `buffer`. */
    char *buffer_end; /* The NUL that terminates the buffered input. */
    off_t file_offset;
    bool is_eof;
    size_t line_number;

    struct csv_parser parser;
    GPtrArray *parsed_cells; /* The strings that `parser` has produced for the current row. */
    bool is_parsed_row_complete;

    GArray *column_map; /* Of int: maps a file column to an index in `format->columns`, or -1. */
    char *header_names[CSV_MAX_COLUMNS]; /* The header's name for each inexactly matched column. */
    /*
     * The absent columns for which the header has a similar name. `row` holds the cells under those
     * names until reject_numbers_in_ambiguous_columns clears them.
     */
    unsigned similar_column_mask;

    struct csv_row row;
    size_t cell_count;
    bool has_nonempty_cell;
    bool has_excess_cell; /* The row has a non-empty cell beyond the header's last column. */
};

/*
 * Moves the unconsumed input to the start of the buffer of `reader`, and appends the next chunk of
 * the file.
 */
static bool refill_input_buffer(struct csv_reader *reader, GError **error)
{
    const size_t unconsumed_bytes = (size_t)(reader->buffer_end - reader->cursor);
    memmove(reader->buffer, reader->cursor, unconsumed_bytes);
    const ssize_t read_bytes = input_read(reader->input, reader->buffer + unconsumed_bytes,
                                          CHUNK_BYTES, reader->file_offset);
    if (read_bytes < 0)
        return FAIL(error, EXIT_USAGE, "cannot read the file: %s", g_strerror(errno));
    reader->file_offset += read_bytes;
    reader->is_eof = read_bytes == 0;
    reader->cursor = reader->buffer;
    reader->buffer_end = reader->buffer + unconsumed_bytes + read_bytes;
    *reader->buffer_end = '\0';
    return true;
}

/*
 * Returns the next line without its line ending; the line is valid until the next call. Returns
 * NULL at the end of the file. On failure, returns NULL and sets `error`.
 */
static char *read_csv_line(struct csv_reader *reader, GError **error)
{
    reader->line_number++;
    size_t length = 0;
    for (;;) {
        char *line = reader->cursor;
        length += strcspn(line + length, "\r\n");
        char *line_end = line + length;
        if (length > CSV_MAX_ROW_BYTES)
            return FAIL_NULL(error, EXIT_USAGE, "the line is longer than the limit of %d bytes",
                             CSV_MAX_ROW_BYTES);
        if (line_end < reader->buffer_end && !*line_end)
            return FAIL_NULL(error, EXIT_USAGE,
                             "a NUL byte: this is UTF-16 or not text; save it as UTF-8 CSV");
        /* Distinguishing CR from CRLF requires one more buffered byte. */
        if (line_end + 1 < reader->buffer_end || reader->is_eof) {
            const bool is_crlf = line_end[0] == '\r' && line_end[1] == '\n';
            reader->cursor = MIN(reader->buffer_end, line_end + 1 + is_crlf);
            *line_end = '\0';
            return line < reader->buffer_end ? line : nullptr;
        }
        if (!refill_input_buffer(reader, error))
            return nullptr;
    }
}

static inline bool is_space_or_tab(char character)
{
    return character == ' ' || character == '\t';
}

/* Returns whether `text` starts with U+00A0 in UTF-8. */
static inline bool is_no_break_space(const char *text)
{
    return text[0] == '\xc2' && text[1] == '\xa0';
}

/* Trims spaces, tabs and no-break spaces from [`start`, `end`), and NUL-terminates it in place. */
static inline char *trim_cell(char *start, char *end)
{
    *end = '\0';
    while (is_space_or_tab(*start) || is_no_break_space(start))
        start += is_space_or_tab(*start) ? 1 : 2;
    while (end > start &&
           (is_space_or_tab(end[-1]) || (end - start > 1 && is_no_break_space(end - 2)))) {
        end -= is_space_or_tab(end[-1]) ? 1 : 2;
        *end = '\0';
    }
    return start;
}

/* Trims the row's next cell, [`start`, `end`), and stores it in the mapped column of `row`. */
static inline void store_cell_in_mapped_column(struct csv_reader *reader, char *start, char *end)
{
    const char *text = trim_cell(start, end);
    const size_t file_column = reader->cell_count++;
    reader->has_nonempty_cell |= *text != '\0';
    if (file_column >= reader->column_map->len) {
        reader->has_excess_cell |= *text != '\0';
        return;
    }
    const int column = g_array_index(reader->column_map, int, file_column);
    if (column >= 0)
        reader->row.cells[column] = text;
}

static void append_parsed_cell(void *text, size_t length, void *user_data)
{
    struct csv_reader *reader = user_data;
    g_ptr_array_add(reader->parsed_cells, g_strndup(length ? text : "", length));
}

static void mark_parsed_row_complete(int, void *user_data)
{
    struct csv_reader *reader = user_data;
    reader->is_parsed_row_complete = true;
}

static void feed_csv_parser(struct csv_reader *reader, const char *text)
{
    csv_parse(&reader->parser, text, strlen(text), append_parsed_cell, mark_parsed_row_complete,
              reader);
}

/* Parses `line` into `parsed_cells`. An unclosed quoted cell ends at the end of the line. */
static void parse_single_line(struct csv_reader *reader, const char *line)
{
    g_ptr_array_set_size(reader->parsed_cells, 0);
    feed_csv_parser(reader, line);
    csv_fini(&reader->parser, append_parsed_cell, nullptr, reader);
}

static void store_parsed_cells(struct csv_reader *reader)
{
    for (size_t i = 0; i < reader->parsed_cells->len; i++) {
        char *cell = reader->parsed_cells->pdata[i];
        store_cell_in_mapped_column(reader, cell, cell + strlen(cell));
    }
}

/* Splits the row that starts with `line`, and reads more lines while a quoted cell is open. */
static bool split_quoted_row(struct csv_reader *reader, const char *line, GError **error)
{
    g_ptr_array_set_size(reader->parsed_cells, 0);
    reader->is_parsed_row_complete = false;
    for (size_t row_bytes = 0; line; line = read_csv_line(reader, error)) {
        row_bytes += strlen(line) + 1;
        if (row_bytes > CSV_MAX_ROW_BYTES + 1)
            break;
        feed_csv_parser(reader, line);
        feed_csv_parser(reader, "\n");
        if (reader->is_parsed_row_complete) {
            store_parsed_cells(reader);
            return true;
        }
    }
    if (*error)
        return false;
    return FAIL(error, EXIT_USAGE, "a quote that opens on this line is never closed");
}

/* Splits a `line` that has no quotes in place, which is several times faster than libcsv. */
static void split_unquoted_row(struct csv_reader *reader, char *line)
{
    const char separator = reader->row.separator;
    char *start = line;
    for (bool has_next_cell = true; has_next_cell;) {
        char *end = start;
        while (*end && *end != separator)
            end++;
        has_next_cell = *end;
        store_cell_in_mapped_column(reader, start, end);
        start = end + 1;
    }
}

static bool call_comment_handler(struct csv_reader *reader, const char *text, GError **error)
{
    if (!reader->format->handle_comment)
        return true;
    return reader->format->handle_comment(reader->user_data, *text == '#' ? text + 1 : text, error);
}

static void reset_current_csv_row(struct csv_reader *reader)
{
    for (size_t i = 0; reader->format->columns[i]; i++)
        reader->row.cells[i] = "";
    reader->cell_count = 0;
    reader->has_nonempty_cell = false;
    reader->has_excess_cell = false;
}

static enum csv_line_kind classify_comment_or_row(struct csv_reader *reader, const char *line)
{
    if (!reader->format->classify_comment_or_row || line[1] == ' ')
        return CSV_LINE_COMMENT;
    reset_current_csv_row(reader);
    parse_single_line(reader, line);
    store_parsed_cells(reader);
    return reader->format->classify_comment_or_row(reader->user_data, &reader->row);
}

/* Fails if a cell in `similar_column_mask` starts with a number; otherwise clears those cells. */
static bool reject_numbers_in_ambiguous_columns(struct csv_reader *reader, GError **error)
{
    for (size_t i = 0; reader->similar_column_mask >> i; i++) {
        if (!(reader->similar_column_mask >> i & 1))
            continue;
        const char *cell = reader->row.cells[i], *name = reader->format->columns[i];
        if (g_ascii_isdigit(cell[*cell == '+']))
            return FAIL(error, EXIT_USAGE,
                        "the column '%.40s' is ambiguous: does it mean '%s'? Rename it, or add an "
                        "empty column '%s' to have it ignored",
                        reader->header_names[i], name, name);
        reader->row.cells[i] = "";
    }
    return true;
}

/*
 * Returns whether the only non-empty cell of `parsed_cells` is the first and starts with #. A
 * spreadsheet saves a comment in that form.
 */
static bool is_quoted_comment(const GPtrArray *parsed_cells)
{
    char **cells = (char **)parsed_cells->pdata;
    for (size_t i = 1; i < parsed_cells->len; i++) {
        if (cells[i][0])
            return false;
    }
    return cells[0][0] == '#';
}

/*
 * Parses the row or comment that starts with `line`, and passes it to the `handle_row` or
 * `handle_comment` callback of `reader->format`.
 */
static bool parse_and_dispatch_csv_row(struct csv_reader *reader, char *line, GError **error)
{
    while (*line == ' ')
        line++;
    if (*line == '#') {
        switch (classify_comment_or_row(reader, line)) {
        case CSV_LINE_COMMENT:
            return call_comment_handler(reader, line, error);
        case CSV_LINE_AMBIGUOUS:
            return FAIL(error, EXIT_USAGE,
                        "'%.40s' is ambiguous: a comment, or a row whose first cell starts with #? "
                        "Add a space after the #, or quote the cell",
                        line);
        case CSV_LINE_ROW:
            break;
        }
    }

    reset_current_csv_row(reader);
    if (!strchr(line, '"')) {
        split_unquoted_row(reader, line);
    } else {
        if (!split_quoted_row(reader, line, error))
            return false;
        if (is_quoted_comment(reader->parsed_cells))
            return call_comment_handler(reader, reader->parsed_cells->pdata[0], error);
    }
    if (reader->has_excess_cell)
        return FAIL(error, EXIT_USAGE,
                    "the row has %zu cells, but the header has %u; a number such as 1,000 is "
                    "ambiguous, so write 1000",
                    reader->cell_count, reader->column_map->len);
    if (!reader->has_nonempty_cell)
        return true;
    if (!reject_numbers_in_ambiguous_columns(reader, error))
        return false;
    reader->row.lookahead = reader->cursor;
    return reader->format->handle_row(reader->user_data, &reader->row, error);
}

static bool is_regex_match(const char *pattern, const char *name)
{
    return pattern && g_regex_match_simple(pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static enum name_match compare_column_name(const struct csv_format *format, int column,
                                           const char *name)
{
    const enum name_match match = name_compare(name, format->columns[column]);
    if (match == NAME_EQUIVALENT || is_regex_match(format->synonyms[column], name))
        return NAME_EQUIVALENT;
    return is_regex_match(format->possible_synonyms[column], name) ? NAME_SIMILAR : match;
}

/*
 * Maps each unmapped header cell to the first column outside `mapped_mask` whose name compares as
 * `match`. Returns the mask of the newly mapped columns. Adds each column that is mapped more than
 * once to `*duplicate_mask`.
 */
static unsigned map_columns_by_approximate_name(struct csv_reader *reader, enum name_match match,
                                                unsigned mapped_mask, unsigned *duplicate_mask)
{
    unsigned new_mask = 0;
    for (size_t i = 0; i < reader->column_map->len; i++) {
        int *mapped_column = &g_array_index(reader->column_map, int, i);
        char *cell = reader->parsed_cells->pdata[i];
        const char *name = trim_cell(cell, cell + strlen(cell));
        if (!*name || g_ascii_isdigit(*name))
            continue;
        for (int column = 0; *mapped_column < 0 && reader->format->columns[column]; column++) {
            const unsigned bit = 1U << column;
            if ((mapped_mask & bit) || compare_column_name(reader->format, column, name) != match)
                continue;
            *mapped_column = column;
            *duplicate_mask |= new_mask & bit;
            new_mask |= bit;
            g_free(reader->header_names[column]);
            reader->header_names[column] = g_strdup(name);
        }
    }
    return new_mask;
}

/*
 * Parses `line` as a header with `separator`, and rebuilds `column_map`. Returns the mask of the
 * columns in the header, and sets `*duplicate_mask` to the mask of the repeated columns.
 */
static unsigned parse_csv_header(struct csv_reader *reader, const char *line, char separator,
                                 unsigned *duplicate_mask)
{
    g_array_set_size(reader->column_map, 0);
    reader->row.separator = separator;
    csv_set_delim(&reader->parser, (unsigned char)separator);
    parse_single_line(reader, line);

    unsigned mapped_mask = 0;
    *duplicate_mask = 0;
    for (size_t i = 0; i < reader->parsed_cells->len; i++) {
        char *cell = reader->parsed_cells->pdata[i];
        const int column =
            name_find_index(trim_cell(cell, cell + strlen(cell)), reader->format->columns);
        g_array_append_val(reader->column_map, column);
        const unsigned bit = column < 0 ? 0 : 1U << column;
        *duplicate_mask |= mapped_mask & bit;
        mapped_mask |= bit;
    }
    /* Inexact matching would misread a comment or a one-cell title ("Capacities") as a header. */
    const bool is_comment = line[strspn(line, " \t\"")] == '#';
    if (reader->column_map->len > 1 && !is_comment)
        mapped_mask |=
            map_columns_by_approximate_name(reader, NAME_EQUIVALENT, mapped_mask, duplicate_mask);
    return mapped_mask;
}

static bool is_numeric_line(const char *line)
{
    const char *start = line + strspn(line, " \t\"");
    return g_ascii_isdigit(*start) && !start[strspn(start, G_CSET_DIGITS "eE+.,;|\" \t")];
}

/* Reads `line` as the first row of a file that has no header and only the format's first column. */
static bool read_headerless_row(struct csv_reader *reader, char *line, GError **error)
{
    const char *separator = strpbrk(line, ";\t|");
    parse_csv_header(reader, reader->format->columns[0], *(separator ? separator : ","),
                     &(unsigned){});
    return parse_and_dispatch_csv_row(reader, line, error);
}

/*
 * Fails if `duplicate_mask` is not 0. Otherwise maps the header cells whose names are similar to a
 * column outside `mapped_mask`, and sets `similar_column_mask`.
 */
static bool validate_header_and_map_similar_columns(struct csv_reader *reader, unsigned mapped_mask,
                                                    unsigned duplicate_mask, GError **error)
{
    if (duplicate_mask)
        return FAIL(error, EXIT_USAGE, "the header names the column '%s' twice",
                    reader->format->columns[__builtin_ctz(duplicate_mask)]);
    reader->similar_column_mask =
        map_columns_by_approximate_name(reader, NAME_SIMILAR, mapped_mask, &(unsigned){});
    return true;
}

/*
 * Sets `error` and returns false. `best_mask` is the mask of the required columns in the line that
 * had the most of them.
 */
static bool set_missing_header_error(const struct csv_reader *reader, unsigned best_mask,
                                     GError **error)
{
    const char *const *columns = reader->format->columns;
    g_autofree char *expected_header = g_strjoinv(",", (char **)columns);
    if (best_mask)
        return FAIL(error, EXIT_USAGE, "the header has no '%s' column; expected %s",
                    columns[__builtin_ctz(~best_mask)], expected_header);
    return FAIL(error, EXIT_USAGE, "%s; expected the header %s",
                reader->file_offset ? "found no header" : "the file is empty", expected_header);
}

/*
 * Reads up to the first line that has every required column under some separator. Passes the
 * preceding lines to `handle_comment`.
 */
static bool read_csv_header(struct csv_reader *reader, GError **error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const unsigned required_mask = (1U << reader->format->required_column_count) - 1;
    unsigned best_mask = 0;
    size_t best_line_number = 1;
    for (size_t title_count = 0; title_count <= CSV_MAX_TITLE_ROWS;) {
        char *line = read_csv_line(reader, error);
        reader->row.line_number = reader->line_number;
        if (*error)
            return false;
        if (!line)
            break;
        if (g_str_has_prefix(line, byte_order_mark))
            line += strlen(byte_order_mark);
        if (reader->format->header_is_optional && is_numeric_line(line))
            return read_headerless_row(reader, line, error);

        for (const char *separator = ",;\t|"; *separator; separator++) {
            unsigned duplicate_mask;
            const unsigned mapped_mask =
                parse_csv_header(reader, line, *separator, &duplicate_mask);
            const unsigned found_mask = mapped_mask & required_mask;
            if (found_mask == required_mask)
                return validate_header_and_map_similar_columns(reader, mapped_mask, duplicate_mask,
                                                               error);
            if (__builtin_popcount(found_mask) > __builtin_popcount(best_mask)) {
                best_mask = found_mask;
                best_line_number = reader->line_number;
            }
        }
        const char *text = line + strspn(line, " \t,;|\"");
        if (!call_comment_handler(reader, text, error))
            return false;
        if (*text && *text != '#')
            title_count++;
    }
    reader->row.line_number = best_line_number;
    return set_missing_header_error(reader, best_mask, error);
}

bool csv_read_rows(struct input *input, const struct csv_format *format, void *user_data,
                   GError **error)
{
    g_autofree char *buffer = g_malloc(CSV_MAX_ROW_BYTES + CHUNK_BYTES + 2);
    g_autoptr(GPtrArray) parsed_cells = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) column_map = g_array_new(false, false, sizeof(int));
    struct csv_reader reader = {.input = input,
                                .format = format,
                                .user_data = user_data,
                                .buffer = buffer,
                                .cursor = buffer,
                                .buffer_end = buffer,
                                .parsed_cells = parsed_cells,
                                .column_map = column_map};
    *buffer = '\0';
    csv_init(&reader.parser, 0);
    csv_set_blk_size(&reader.parser, CHUNK_BYTES);

    GError *read_error = nullptr;
    bool ok = read_csv_header(&reader, &read_error);
    while (ok && !reader.row.should_stop) {
        char *line = read_csv_line(&reader, &read_error);
        reader.row.line_number = reader.line_number;
        ok = line && parse_and_dispatch_csv_row(&reader, line, &read_error);
    }
    csv_free(&reader.parser);
    for (size_t i = 0; i < CSV_MAX_COLUMNS; i++)
        g_free(reader.header_names[i]);
    if (!read_error)
        return true;
    g_propagate_prefixed_error(error, read_error, "%s:%zu: ", input->name, reader.row.line_number);
    return false;
}
