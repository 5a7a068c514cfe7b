/* Finds suites and expands them into case lists. */
#ifndef DRIVER_CASES_SUITE_H
#define DRIVER_CASES_SUITE_H

#include "driver/cases/axes.h"
#include "driver/cases/case_list.h"

/* The suite of the application workloads at the reduced sizes that `compare` and `tune` use. */
#define REDUCED_SUITE "small-jobs"

/*
 * Returns a new list of the cases of `suite`, which is the name of a built-in suite, a path, or
 * NULL for a single group with default axes. Each axis that is set in `overrides` replaces that
 * axis in every group. Returns NULL and sets `error` if the suite or a value is invalid.
 */
struct case_list *suite_expand(const char *suite, const struct axes *overrides, GError **error);

/*
 * Equivalent to suite_expand() of `default_suite` if `overrides` has no AXIS_WORKLOAD. Otherwise
 * the sizes of each workload are the first that exist of: AXIS_N of `overrides`, the workload's
 * sizes in REDUCED_SUITE, and the default sizes.
 */
struct case_list *suite_expand_with_reduced_sizes(const char *default_suite,
                                                  const struct axes *overrides, GError **error);

/* Returns a new sorted array of the names of the built-in suites. */
char **suite_list_names(void);

/*
 * Returns a new string with the summary of `suite`, or NULL if `suite` has none or cannot be read.
 */
char *suite_read_summary(const char *suite);

#endif
