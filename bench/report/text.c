#include "report/text.h"

#include "util/escape.h"

#include <string.h>

const char *get_list_separator(size_t index, size_t count)
{
    if (index == 0)
        return "";
    return index + 1 < count ? ", " : " and ";
}

void append_comma_separated_list(GString *output, const GPtrArray *texts, size_t max_count)
{
    const size_t listed_count = texts->len > max_count ? max_count - 1 : texts->len;
    for (size_t i = 0; i < listed_count; i++)
        g_string_append_printf(output, "%s%s", get_list_separator(i, texts->len),
                               (const char *)texts->pdata[i]);
    if (listed_count < texts->len)
        g_string_append_printf(output, " and %zu more", texts->len - listed_count);
}

char **wrap_text(const char *text, size_t max_length)
{
    g_autofree char *valid_text = g_utf8_make_valid(text, -1);
    g_auto(GStrv) words = g_strsplit(g_strchomp(valid_text), " ", -1);
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_autoptr(GString) line = g_string_new(nullptr);
    size_t line_length = 0;
    for (size_t i = 0; words[i]; i++) {
        const size_t word_length = (size_t)g_utf8_strlen(words[i], -1);
        if (i && line_length + 1 + word_length > max_length) {
            g_strv_builder_add(lines, line->str);
            g_string_truncate(line, 0);
            line_length = 0;
        } else if (i) {
            g_string_append_c(line, ' ');
            line_length++;
        }
        g_string_append(line, words[i]);
        line_length += word_length;
    }
    if (line->len)
        g_strv_builder_add(lines, line->str);
    return g_strv_builder_end(lines);
}

void print_paragraph_to_stream(FILE *stream, const char *prefix, const char *text)
{
    g_autofree char *printable = escape_control_characters(text, "");
    g_auto(GStrv) lines = wrap_text(printable, TERMINAL_COLUMNS - strlen(prefix));
    for (size_t i = 0; lines[i]; i++)
        (void)fprintf(stream, "%*s%s\n", (int)strlen(prefix), i ? "" : prefix, lines[i]);
}

void print_diagnostic(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = escape_control_characters(text, "");
    (void)fprintf(stderr, "%s\n", printable);
}
