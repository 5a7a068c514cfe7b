/* Searches inline capacities with the model. */
#ifndef DRIVER_TUNE_INLINE_CAPACITY_SEARCH_H
#define DRIVER_TUNE_INLINE_CAPACITY_SEARCH_H

#include "driver/cases/case_list.h"

/*
 * Returns a new list of simulated cases of `policy_spec`, in inline:0 and in each inline:K that
 * reduces the reallocs by more than MIN_REALLOC_SAVING. The list is empty if no K does. The cases
 * are derived from those in `policy_cases` that have more than one array, and `policy_cases` must
 * outlive them. Returns NULL and sets `error` on invalid input.
 */
struct case_list *search_inline_capacities(const struct case_list *policy_cases,
                                           const struct policy_spec *policy_spec, GError **error);

#endif
