/* The functions of util/csv.h that encode a cell for output, and decode it again. */
#include "util/csv.h"
#include "util/escape.h"

#include <csv.h>
#include <string.h>

/*
 * Returns whether `text` starts a formula or a comment. Skips leading apostrophes, so that
 * csv_decode_cell can distinguish an added apostrophe from an original one.
 */
static bool needs_apostrophe_prefix(const char *text)
{
    text += strspn(text, "'");
    return *text && strchr("=+-@#", *text);
}

void csv_append_cell(GString *output, const char *text, char terminator)
{
    g_autofree char *escaped = escape_control_characters_reversibly(text);
    g_autofree char *cell =
        g_strconcat(needs_apostrophe_prefix(escaped) ? "'" : "", escaped, nullptr);
    if (strpbrk(cell, ",;\"")) {
        const size_t offset = output->len, length = strlen(cell);
        const size_t quoted_length = csv_write(nullptr, 0, cell, length);
        g_string_set_size(output, offset + quoted_length);
        csv_write(output->str + offset, quoted_length, cell, length);
    } else {
        g_string_append(output, cell);
    }
    g_string_append_c(output, terminator);
}

char *csv_decode_cell(const char *cell)
{
    const bool has_added_apostrophe = *cell == '\'' && needs_apostrophe_prefix(cell);
    return unescape_control_characters(has_added_apostrophe ? cell + 1 : cell);
}
