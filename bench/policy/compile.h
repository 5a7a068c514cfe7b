/* Compiles a user's policy to a shared library with the system's C compiler ($CC, or cc). */
#ifndef POLICY_COMPILE_H
#define POLICY_COMPILE_H

#include "policy/expression.h"

/*
 * These functions compile `expression` or the C file `path`, and return a new string: the path of a
 * shared library for policy_load_compiled(), valid until this process exits. They return NULL and
 * set `error` if the policy does not compile.
 */
char *policy_compile_expression(const struct policy_expression *expression, GError **error);
char *policy_compile_file(const char *path, GError **error);

#endif
