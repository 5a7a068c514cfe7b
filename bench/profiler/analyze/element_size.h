/* Evaluates candidate element sizes against a call site's observations. */
#ifndef PROFILER_ANALYZE_ELEMENT_SIZE_H
#define PROFILER_ANALYZE_ELEMENT_SIZE_H

#include "profiler/analyze/observations.h"

/*
 * Returns whether every observed block is a whole number of elements of `elem_size` bytes,
 * optionally after a header of whole words.
 */
bool element_size_is_feasible(const struct call_site_observations *observations, size_t elem_size);

/* Returns the unnormalized log posterior probability of `elem_size`, independent of the policy. */
double element_size_compute_score(const struct call_site_observations *observations,
                                  size_t elem_size);

#endif
