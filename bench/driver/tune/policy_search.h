/* Searches a grid of geometric policies with the model. */
#ifndef DRIVER_TUNE_POLICY_SEARCH_H
#define DRIVER_TUNE_POLICY_SEARCH_H

#include "driver/cases/axes.h"
#include "driver/cases/case_list.h"

/*
 * Simulates the grid on the cases that `overrides` selects, and computes the Pareto frontier of
 * estimated time against unused capacity. Only policies whose unused fraction is at most
 * `max_unused_fraction` in every case are eligible.
 *
 * Returns a new list of the simulated cases of up to MAX_TIMED_POLICY_COUNT policies, evenly spaced
 * along the frontier, and of all policies in `overrides`, which are the user's current policies.
 * Stores both sets in `metadata->tuning`. Returns NULL and sets `error` on invalid input, or if no
 * policy is eligible.
 */
struct case_list *search_policies(const struct axes *overrides, double max_unused_fraction,
                                  struct run_metadata *metadata, GError **error);

#endif
