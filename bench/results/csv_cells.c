#include "results/csv_cells.h"

#include "util/intern.h"

void append_csv_header(GString *output, const char *const *column_names)
{
    for (size_t i = 0; column_names[i]; i++)
        csv_append_cell(output, column_names[i], column_names[i + 1] ? ',' : '\n');
}

const char *intern_csv_cell(const char *cell, const char *previous)
{
    g_autofree char *text = csv_decode_cell(cell);
    if (previous && g_str_equal(text, previous))
        return previous;
    g_autofree char *valid_text = g_utf8_make_valid(text, -1);
    return intern_string(valid_text);
}
