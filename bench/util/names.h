/* Exact and approximate matching of names in user input. */
#ifndef UTIL_NAMES_H
#define UTIL_NAMES_H

#include "util/error.h"

#include <string.h>

static inline bool has_prefix_ignoring_case(const char *text, const char *prefix)
{
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

/*
 * Returns the index of `name` in the NULL-terminated array `names`, or -1. Ignores letter case, and
 * treats a hyphen, an underscore and a space as equal.
 */
int name_find_index(const char *name, const char *const *names);

/*
 * Like name_find_index, but if `name` is not found, also sets an `error` that suggests similar
 * names. `kind` is the noun for the error message, such as "policy" or "layout".
 */
int name_require_index(const char *kind, const char *name, const char *const *names,
                       GError **error);

/* The result of name_compare, in ascending order of similarity. */
enum name_match {
    NAME_UNRELATED,
    NAME_SIMILAR,    /* `text` is a misspelling of `name`, or a different but similar word. */
    NAME_EQUIVALENT, /* `text` differs only in case, punctuation or a suffix such as -s or -d. */
};

enum name_match name_compare(const char *text, const char *name);

#endif
