#include "util/shell.h"

#include "util/paths.h"

#include <string.h>

/*
 * Inside a single-quoted string, appends to `command_line` a printf substitution for the bytes
 * [`start`, `end`).
 */
static void append_octal_bytes(GString *command_line, const char *start, const char *end)
{
    g_string_append(command_line, "'\"$(printf '");
    for (const char *byte = start; byte < end; byte++)
        g_string_append_printf(command_line, "\\%o", (unsigned char)*byte);
    g_string_append(command_line, "')\"'");
}

/*
 * Inside a single-quoted string, appends the character at `text` to `command_line`. Returns a
 * pointer to the next character of `text`.
 */
static const char *append_quoted_character(GString *command_line, const char *text)
{
    const gunichar character = g_utf8_get_char_validated(text, -1);
    const bool is_valid = g_unichar_validate(character);
    const char *end = is_valid ? g_utf8_next_char(text) : text + 1;
    /* A newline is not escaped, because command substitution strips trailing newlines. */
    const bool needs_escape = !is_valid || (g_unichar_iscntrl(character) && character != '\n');
    if (character == '\'')
        g_string_append(command_line, "'\\''");
    else if (needs_escape)
        append_octal_bytes(command_line, text, end);
    else
        g_string_append_len(command_line, text, end - text);
    return end;
}

static bool needs_shell_quoting(const char *argument)
{
    static const char safe_characters[] = "-_./,:=+%" G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS;
    for (const char *position = argument; *position; position++) {
        if (!strchr(safe_characters, *position) || match_home_directory(argument, position))
            return true;
    }
    return !*argument;
}

void shell_append_argument(GString *command_line, const char *argument)
{
    if (!needs_shell_quoting(argument)) {
        g_string_append_printf(command_line, " %s", argument);
        return;
    }
    g_string_append(command_line, " '");
    for (const char *position = argument; *position;) {
        const size_t home_length = match_home_directory(argument, position);
        if (home_length) {
            g_string_append(command_line, "'\"$HOME\"'");
            position += home_length;
        } else {
            position = append_quoted_character(command_line, position);
        }
    }
    g_string_append_c(command_line, '\'');
}
