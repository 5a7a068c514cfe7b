#include "policy/widen.h"

#include <glib.h>

#define CAST_PATTERN \
    "\\((?:\\s*(?:unsigned|signed|int|long|short|char|const|\\w+_t)\\b)+\\s*\\)\\s*"

static const char token_pattern[] =
    /* Matches ~0 or -1. A minus is unary only at the start, or after a cast or an operator. */
    "(?<all_ones>(?:" CAST_PATTERN ")?~\\s*(?:" CAST_PATTERN ")?0[uUlL]*(?![\\w.])|"
    "(?:" CAST_PATTERN "|(?:^|(?<=[-+*/%&|^<>=?:,(]))\\s*)"
    "-\\s*(?:" CAST_PATTERN ")?1[uUlL]*(?![\\w.]))|"
    "(?<sizeof>sizeof\\s*(?:(?<group>\\((?:[^()]|(?&group))*\\))|\\w+))|"
    "(?<cast>" CAST_PATTERN ")|"
    "(?<integer>(?:0[xX][[:xdigit:]]+|0[bB][01]+|\\d+)[uUlL]*(?![\\w.]))|"
    /*
     * Matches floating-point literals and identifiers, so that their digits do not match as
     * integers.
     */
    "[\\d.](?:[eEpP][-+]|[\\w.])*|\\w+";

static bool has_named_capture_group(const GMatchInfo *match, const char *group_name)
{
    int start = -1;
    return g_match_info_fetch_named_pos(match, group_name, &start, nullptr) && start >= 0;
}

/* A GRegexEvalCallback that appends the widened form of the token in `match` to `output`. */
static gboolean widen_token(const GMatchInfo *match, GString *output, void *variable_regex)
{
    g_autofree char *token = g_match_info_fetch(match, 0);
    if (has_named_capture_group(match, "cast")) {
        g_string_append(output, "(__int128)");
    } else if (has_named_capture_group(match, "sizeof")) {
        /* sizeof applied to need, cap, size or elem must still evaluate to sizeof(size_t). */
        g_autofree char *native_sizeof =
            g_regex_replace_literal(variable_regex, token, -1, 0, "((size_t)0)", 0, nullptr);
        g_string_append_printf(output, "((__int128)%s)", native_sizeof);
    } else if (has_named_capture_group(match, "all_ones") ||
               has_named_capture_group(match, "integer")) {
        g_string_append_printf(output, "((__int128)%s)", token);
    } else {
        g_string_append(output, token);
    }
    return false;
}

char *widen_expression(const char *code)
{
    g_autoptr(GRegex) token_regex = g_regex_new(token_pattern, G_REGEX_RAW, 0, nullptr);
    g_autoptr(GRegex) variable_regex =
        g_regex_new("\\b(?:need|cap|size|elem)\\b", G_REGEX_RAW, 0, nullptr);
    char *widened =
        g_regex_replace_eval(token_regex, code, -1, 0, 0, widen_token, variable_regex, nullptr);
    return widened ? widened : g_strdup(code);
}
