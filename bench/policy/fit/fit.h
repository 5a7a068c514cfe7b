/* Finds the geometric: or linear: policy that mispredicts the fewest rows of a trace. */
#ifndef POLICY_FIT_FIT_H
#define POLICY_FIT_FIT_H

#include "policy/formula.h"
#include "workload/workload.h"

/*
 * Returns the spec of the policy that best fits `trace`, as a new string. Returns NULL and sets
 * `error` if `trace` is invalid.
 */
char *fit_policy_to_trace(const struct workload *trace, size_t elem_size, GError **error);

/*
 * Returns the best formula for `transitions`, an array of struct transition. Each search stage
 * stops after it has simulated more than `max_cost` rows and resizes.
 */
struct formula fit_formula_to_transitions(const GArray *transitions, size_t elem_size,
                                          size_t max_cost);

#endif
