#include "util/names.h"

#include <string.h>

constexpr int MAX_COMPARED_BYTES = 40;

static char normalize_character(char character)
{
    if (character == '_' || character == ' ')
        return '-';
    return g_ascii_tolower(character);
}

static bool are_normalized_names_equal(const char *a, const char *b)
{
    while (*a && normalize_character(*a) == normalize_character(*b)) {
        a++;
        b++;
    }
    return !*a && !*b;
}

int name_find_index(const char *name, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        if (are_normalized_names_equal(name, names[i]))
            return i;
    }
    return -1;
}

/*
 * Returns the optimal string alignment distance between `a` and `b`. An insertion, a deletion and a
 * transposition each cost 1, and a substitution costs `substitution_cost`. Compares only the first
 * MAX_COMPARED_BYTES.
 */
static size_t compute_edit_distance(const char *a, const char *b, size_t substitution_cost)
{
    size_t costs[MAX_COMPARED_BYTES + 1][MAX_COMPARED_BYTES + 1];
    const size_t a_length = strnlen(a, MAX_COMPARED_BYTES);
    const size_t b_length = strnlen(b, MAX_COMPARED_BYTES);
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t cost = i + j;
            if (i && j) {
                const bool differs = normalize_character(a[i - 1]) != normalize_character(b[j - 1]);
                cost = MIN(costs[i - 1][j], costs[i][j - 1]) + 1;
                cost = MIN(cost, costs[i - 1][j - 1] + (differs ? substitution_cost : 0));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost = MIN(cost, costs[i - 2][j - 2] + 1);
            costs[i][j] = cost;
        }
    }
    return costs[a_length][b_length];
}

/* Copies the letters (in lower case), digits, % and non-ASCII bytes of `name` to `normalized`. */
static void normalize_name(const char *name, char normalized[MAX_COMPARED_BYTES + 1])
{
    size_t length = 0;
    for (; *name && length < MAX_COMPARED_BYTES; name++) {
        if (g_ascii_isalnum(*name) || *name == '%' || (*name & 0x80))
            normalized[length++] = g_ascii_tolower(*name);
    }
    normalized[length] = '\0';
}

static size_t get_stem_length(const char *word)
{
    static const char *const suffixes[] = {"ations", "ation", "ies", "es", "ed", "s", "e", "y"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (g_str_has_suffix(word, suffixes[i]) && !g_str_has_suffix(word, "ay"))
            return strlen(word) - strlen(suffixes[i]);
    }
    return strlen(word);
}

enum name_match name_compare(const char *text, const char *name)
{
    constexpr size_t MAX_SHORT_NAME_LENGTH = 4;
    /* A substitution costs 2, because it often yields an unrelated word ("site" from "size"). */
    constexpr size_t SUBSTITUTION_COST = 2;

    char actual[MAX_COMPARED_BYTES + 1], expected[MAX_COMPARED_BYTES + 1];
    normalize_name(text, actual);
    normalize_name(name, expected);
    const size_t stem_length = get_stem_length(expected);
    if (get_stem_length(actual) == stem_length && strncmp(actual, expected, stem_length) == 0)
        return NAME_EQUIVALENT;
    const size_t max_distance = strlen(expected) > MAX_SHORT_NAME_LENGTH ? 2 : 1;
    const size_t distance = compute_edit_distance(actual, expected, SUBSTITUTION_COST);
    return distance <= max_distance ? NAME_SIMILAR : NAME_UNRELATED;
}

static bool should_suggest_name(const char *unknown_name, const char *candidate)
{
    return compute_edit_distance(unknown_name, candidate, 1) <= 1 + strlen(candidate) / 4 ||
           (strlen(unknown_name) > 2 && strstr(candidate, unknown_name));
}

int name_require_index(const char *kind, const char *name, const char *const *names, GError **error)
{
    const int index = name_find_index(name, names);
    if (index >= 0)
        return index;

    g_autoptr(GString) suggestions = g_string_new(nullptr);
    for (size_t i = 0; names[i]; i++) {
        if (should_suggest_name(name, names[i]))
            g_string_append_printf(suggestions, "%s%s", suggestions->len ? ", " : "", names[i]);
    }
    if (suggestions->len) {
        g_set_error(error, BENCH_ERROR, EXIT_USAGE, "unknown %s '%.80s'; did you mean %s?", kind,
                    name, suggestions->str);
    } else {
        g_autofree char *valid_names = g_strjoinv(", ", (char **)names);
        g_set_error(error, BENCH_ERROR, EXIT_USAGE, "unknown %s '%.80s'; choose from %s", kind,
                    name, valid_names);
    }
    return -1;
}
