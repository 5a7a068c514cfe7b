#include "report/markup.h"

#include "util/escape.h"

#include <string.h>

void append_escaped_xml(GString *output, const char *text)
{
    g_autofree char *printable = escape_control_characters(text, "\t\n");
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append(output, escaped);
}

void append_xml_element(GString *output, const char *tag, const char *text)
{
    g_string_append_printf(output, "<%s>", tag);
    append_escaped_xml(output, text);
    g_string_append_printf(output, "</%s>\n", tag);
}

void append_xml_attribute(GString *output, const char *name, const char *value)
{
    g_string_append_printf(output, " %s=\"", name);
    append_escaped_xml(output, value);
    g_string_append_c(output, '"');
}

/*
 * Returns the HTML entity or space that replaces `character` in Markdown, or NULL if there is none.
 */
static const char *find_markdown_replacement(char character)
{
    switch (character) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '\t':
    case '\n':
        return " ";
    default:
        return nullptr;
    }
}

void append_escaped_markdown(GString *output, const char *text)
{
    g_autofree char *printable = escape_control_characters(text, "\t\n");
    for (size_t i = 0; printable[i]; i++) {
        const char character = printable[i];
        const char *replacement = find_markdown_replacement(character);
        if (replacement) {
            g_string_append(output, replacement);
            continue;
        }
        const bool is_inside_word =
            i && g_ascii_isalnum(printable[i - 1]) && g_ascii_isalnum(printable[i + 1]);
        if (strchr("\\`*[]|~$#@", character) || (character == '_' && !is_inside_word))
            g_string_append_c(output, '\\');
        g_string_append_c(output, character);
    }
}

void append_markdown_code(GString *output, const char *text)
{
    g_autoptr(GString) fence = g_string_new("```");
    while (strstr(text, fence->str))
        g_string_append_c(fence, '`');
    g_autofree char *printable = escape_control_characters(text, "\n");
    g_string_append_printf(output, "%s\n%s%s\n\n", fence->str, printable, fence->str);
}
