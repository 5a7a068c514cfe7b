/*
 * A local search for the formula with the fewest mispredicted rows. It runs if no formula fits the
 * trace exactly.
 */
#ifndef POLICY_FIT_MINIMIZE_H
#define POLICY_FIT_MINIMIZE_H

#include "policy/formula.h"

/*
 * Returns a formula that mispredicts no more of `transitions`, an array of struct transition, than
 * `initial` does.
 */
struct formula minimize_formula_errors(const GArray *transitions, size_t elem_size,
                                       struct formula initial);

#endif
