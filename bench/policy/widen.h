/* Rewrites a C expression to use 128-bit arithmetic, as a reference for detecting overflow. */
#ifndef POLICY_WIDEN_H
#define POLICY_WIDEN_H

/*
 * Returns a new copy of `code` in which each integer cast and literal has type __int128, so that no
 * value is truncated if the variables have that type too. All-ones constants that rely on
 * wraparound, such as (size_t)-1 and ~0U, keep their original value.
 */
char *widen_expression(const char *code);

#endif
