/* Builds lists in English, wraps text, and prints it to a terminal. */
#ifndef REPORT_TEXT_H
#define REPORT_TEXT_H

#include <glib.h>
#include <stdio.h>

constexpr int TERMINAL_COLUMNS = 100;

/* Returns the separator that precedes element `index` of `count` in "a, b and c". */
const char *get_list_separator(size_t index, size_t count);

/*
 * Appends `texts` to `output` as "a, b and c". A list longer than `max_count` ends with "and N
 * more".
 */
void append_comma_separated_list(GString *output, const GPtrArray *texts, size_t max_count);

static inline const char *get_plural_suffix(size_t count)
{
    return count == 1 ? "" : "s";
}

/*
 * Returns a new NULL-terminated array with `text` wrapped into lines of at most `max_length`
 * characters. A longer word is not split, so that it can be copied from the terminal.
 */
char **wrap_text(const char *text, size_t max_length);

/*
 * Prints `prefix` and `text` to `stream`. Wraps `text` and escapes its control characters. Later
 * lines are indented by the width of `prefix`.
 */
void print_paragraph_to_stream(FILE *stream, const char *prefix, const char *text);

static inline void print_paragraph(const char *prefix, const char *text)
{
    print_paragraph_to_stream(stdout, prefix, text);
}

/* Prints `format` and its arguments as one line to stderr, with control characters escaped. */
void print_diagnostic(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
