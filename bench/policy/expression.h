/* Parses and canonicalizes an expr: spec. */
#ifndef POLICY_EXPRESSION_H
#define POLICY_EXPRESSION_H

#include "util/error.h"

/* The semicolon-separated parts of the spec. Each part before EXPRESSION_NAME is C code. */
enum expression_part {
    EXPRESSION_GROW,
    EXPRESSION_SHRINK_BELOW,
    EXPRESSION_SHRINK_TO,
    EXPRESSION_RESERVE,
    EXPRESSION_MAX,
    EXPRESSION_NAME,
    EXPRESSION_PART_COUNT
};

struct policy_expression {
    char *parts[EXPRESSION_PART_COUNT]; /* Without surrounding whitespace; NULL if absent. */
};

/* The key that precedes `=` in each part; NULL-terminated. */
extern const char *const expression_part_keys[EXPRESSION_PART_COUNT + 1];

/*
 * Parses `text`, the spec without its "expr:" prefix. Returns false and sets `error` if `text` is
 * invalid. The caller clears `expression` in either case.
 */
bool expression_parse(const char *text, struct policy_expression *expression, GError **error);
void expression_clear(struct policy_expression *expression);

typedef struct policy_expression PolicyExpression;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PolicyExpression, expression_clear)

/* Returns the canonical spec of `expression` as a new string. */
char *expression_format_spec(const struct policy_expression *expression);

#endif
