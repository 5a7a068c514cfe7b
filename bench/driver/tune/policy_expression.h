/* Formats a geometric policy as C code that a user can copy into a container. */
#ifndef DRIVER_TUNE_POLICY_EXPRESSION_H
#define DRIVER_TUNE_POLICY_EXPRESSION_H

#include <grow/families.h>

/*
 * Returns a new string with `policy` in the syntax of an expr: spec, without that prefix.
 * `policy->shrink` must be 0, 1/k or (k - 1)/k.
 */
char *format_geometric_expression(const struct grow_geometric *policy);

#endif
