#include "policy/expression.h"

#include "util/names.h"
#include "util/number.h"

#include <string.h>

const char *const expression_part_keys[EXPRESSION_PART_COUNT + 1] = {
    [EXPRESSION_GROW] = "grow",
    [EXPRESSION_SHRINK_BELOW] = "shrink_below",
    [EXPRESSION_SHRINK_TO] = "shrink_to",
    [EXPRESSION_RESERVE] = "reserve",
    [EXPRESSION_MAX] = "max",
    [EXPRESSION_NAME] = "name",
};

/*
 * Returns false and sets `error` unless `code`, the value of `key`, is only an expression: no
 * statement, string, directive or comment.
 */
static bool validate_c_expression(const char *key, const char *code, GError **error)
{
    int depth = 0;
    for (const char *cursor = code; *cursor && depth >= 0; cursor++) {
        const bool starts_comment = *cursor == '/' && (cursor[1] == '*' || cursor[1] == '/');
        if (strchr("{}#\"'\\`$@", *cursor) || starts_comment || !g_ascii_isprint(*cursor))
            return FAIL(error, EXIT_USAGE,
                        "%s '%s': column %td is not part of a plain C expression; use a file: "
                        "policy for other C code",
                        key, code, cursor - code + 1);
        depth += (*cursor == '(') - (*cursor == ')');
    }
    if (depth)
        return FAIL(error, EXIT_USAGE, "%s '%s': unbalanced parentheses; expected %s ')'", key,
                    code, depth > 0 ? "another" : "one fewer");
    return true;
}

/*
 * Splits `text` in place as KEY=VALUE, sets `*value` and returns the enum expression_part of the
 * key. The first part may omit "grow=". Returns -1 and sets `error` for a missing or unknown key.
 */
static int split_key_and_value(char *text, bool is_first, const char **value, GError **error)
{
    const size_t key_length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z "_-");
    char *separator = text + key_length + strspn(text + key_length, " ");
    if (key_length && separator[0] == '=' && separator[1] != '=') {
        text[key_length] = '\0';
        *value = g_strchug(separator + 1);
        return name_require_index("part", text, expression_part_keys, error);
    }
    if (g_str_has_prefix(text, "name==")) { /* The value of name= starts with '='. */
        *value = text + strlen("name=");
        return EXPRESSION_NAME;
    }
    *value = text;
    if (is_first)
        return EXPRESSION_GROW;
    g_set_error(
        error, BENCH_ERROR, EXIT_USAGE,
        "'%s' has no key; prefix it with shrink_below=, shrink_to=, reserve=, max= or name=", text);
    return -1;
}

/* Parses `text`, one part of an expr: spec, into `expression`. Modifies `text`. */
static bool parse_expression_part(char *text, bool is_first, struct policy_expression *expression,
                                  GError **error)
{
    const char *value;
    const int part = split_key_and_value(text, is_first, &value, error);
    if (part < 0)
        return false;
    const char *key = expression_part_keys[part];
    if (!*value)
        return FAIL(error, EXIT_USAGE, "%s is empty", key);
    if (expression->parts[part])
        return FAIL(error, EXIT_USAGE, "%s is given twice", key);
    if (part == EXPRESSION_MAX && strchr(value, '^'))
        return FAIL(error, EXIT_USAGE, "max '%s': in C, ^ is not a power; write 2^31 as (1 << 31)",
                    value);

    const bool is_number = value[strspn(value, "0123456789eE.,_' ")] == '\0';
    if (part == EXPRESSION_MAX && is_number) {
        size_t max_size;
        if (!parse_size_option(key, value, &max_size, error))
            return false;
        expression->parts[part] = g_strdup(format_integer(MIN(max_size, PTRDIFF_MAX)).text);
        return true;
    }
    expression->parts[part] = g_utf8_make_valid(value, -1);
    return part == EXPRESSION_NAME || validate_c_expression(key, value, error);
}

bool expression_parse(const char *text, struct policy_expression *expression, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ";", -1);
    *expression = (struct policy_expression){};
    for (size_t i = 0; parts[i]; i++) {
        char *part = g_strstrip(g_strdelimit(parts[i], "\t\r\n", ' '));
        if (*part && !parse_expression_part(part, i == 0, expression, error))
            return false;
    }
    if (!expression->parts[EXPRESSION_GROW])
        return FAIL(error, EXIT_USAGE,
                    "the growth expression is missing; write one, as in expr:MAX(need, cap * 2)");
    if (expression->parts[EXPRESSION_SHRINK_TO] && !expression->parts[EXPRESSION_SHRINK_BELOW])
        return FAIL(error, EXIT_USAGE,
                    "shrink_to would never apply; add shrink_below=, as in shrink_below=cap/4");
    return true;
}

void expression_clear(struct policy_expression *expression)
{
    for (size_t i = 0; i < EXPRESSION_PART_COUNT; i++)
        g_clear_pointer(&expression->parts[i], g_free);
}

/* Returns whether `character` can be part of an identifier or a number. */
static bool is_word_character(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '.';
}

/*
 * Returns whether a token that ends in `left` and a token that starts with `right` would be parsed
 * as one token if no space separated them.
 */
static bool tokens_need_separator(char left, char right)
{
    return (is_word_character(left) && is_word_character(right)) ||
           (left == right && strchr("+-&|<>", left));
}

static bool starts_with_min_or_max(const char *code)
{
    return (g_str_has_prefix(code, "min") || g_str_has_prefix(code, "max")) &&
           !is_word_character(code[3]);
}

/* Appends `code` to `spec` without redundant spaces, and with min and max in upper case. */
static void append_canonical_code(GString *spec, const char *code)
{
    char previous = '(';
    while (*code) {
        const size_t space_count = strspn(code, " ");
        code += space_count;
        if (space_count && tokens_need_separator(previous, *code))
            g_string_append_c(spec, ' ');
        if (!is_word_character(previous) && starts_with_min_or_max(code)) {
            g_string_append(spec, code[1] == 'i' ? "MIN" : "MAX");
            code += strlen("min");
        } else {
            g_string_append_c(spec, *code);
            code++;
        }
        previous = code[-1];
    }
}

char *expression_format_spec(const struct policy_expression *expression)
{
    GString *spec = g_string_new("expr:");
    for (size_t part = 0; part < EXPRESSION_PART_COUNT; part++) {
        const char *value = expression->parts[part];
        if (!value)
            continue;
        if (part != EXPRESSION_GROW)
            g_string_append_printf(spec, "; %s=", expression_part_keys[part]);
        if (part == EXPRESSION_NAME)
            g_string_append(spec, value);
        else
            append_canonical_code(spec, value);
    }
    return g_string_free(spec, false);
}
