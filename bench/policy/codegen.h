/* Translates an expr: spec to C, and maps compiler diagnostics back to the spec. */
#ifndef POLICY_CODEGEN_H
#define POLICY_CODEGEN_H

#include "policy/expression.h"

/*
 * Returns a new string: C source that exports `growbench_policy` and `growbench_wide` for
 * policy_load_compiled(). A #line directive before each part sets the file name to the part's key,
 * so that diagnostics identify the part and the column.
 */
char *expression_generate_source(const struct policy_expression *expression);

/*
 * Returns a new string: the first error in `diagnostics`, the part of `expression` that caused it
 * and a caret under the column. Returns a copy of `diagnostics` if the error is not in a part.
 */
char *expression_format_compile_error(const struct policy_expression *expression,
                                      const char *diagnostics);

#endif
