#include "util/escape.h"

#include <string.h>

constexpr size_t ESCAPE_LENGTH = sizeof "\\xNN" - 1;

/* Returns the control character or backslash that a leading \xNN in `text` encodes, or 0. */
static gunichar decode_hex_escape(const char *text)
{
    if (!g_str_has_prefix(text, "\\x") || !g_ascii_isxdigit(text[2]) || !g_ascii_isxdigit(text[3]))
        return 0;
    const gunichar character =
        (gunichar)(16 * g_ascii_xdigit_value(text[2]) + g_ascii_xdigit_value(text[3]));
    return g_unichar_iscntrl(character) || character == '\\' ? character : 0;
}

static char *escape_characters_as_hex(const char *text, const char *allowed_characters,
                                      const char *prefix, bool is_reversible)
{
    g_autofree char *valid_text = g_utf8_make_valid(text, -1);
    GString *escaped = g_string_new(nullptr);
    for (const char *position = valid_text; *position; position = g_utf8_next_char(position)) {
        if (g_ascii_isprint(*position) && *position != '\\') { /* The common case. */
            g_string_append_c(escaped, *position);
            continue;
        }
        const gunichar character = g_utf8_get_char(position);
        const bool needs_escape = g_unichar_iscntrl(character)
                                      ? !strchr(allowed_characters, *position)
                                      : is_reversible && decode_hex_escape(position);
        if (needs_escape)
            g_string_append_printf(escaped, "%s%02x", prefix, character);
        else
            g_string_append_unichar(escaped, character);
    }
    return g_string_free(escaped, false);
}

char *escape_control_characters(const char *text, const char *allowed_characters)
{
    return escape_characters_as_hex(text, allowed_characters, "\\x", false);
}

char *escape_control_characters_reversibly(const char *text)
{
    return escape_characters_as_hex(text, "", "\\x", true);
}

char *escape_json_control_characters(const char *json)
{
    return escape_characters_as_hex(json, "\n", "\\u00", false);
}

char *unescape_control_characters(const char *text)
{
    GString *unescaped = g_string_new(nullptr);
    while (*text) {
        const gunichar character = decode_hex_escape(text);
        if (character)
            g_string_append_unichar(unescaped, character);
        else
            g_string_append_c(unescaped, *text);
        text += character ? ESCAPE_LENGTH : 1;
    }
    return g_string_free(unescaped, false);
}
