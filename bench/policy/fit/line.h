/* Fits the factor and the addend of a formula: a line with rational coefficients. */
#ifndef POLICY_FIT_LINE_H
#define POLICY_FIT_LINE_H

#include "policy/formula.h"

/* Capacities must be below FIT_CAPACITY_LIMIT, so that the arithmetic of a fit cannot overflow. */
constexpr uint64_t FIT_CAPACITY_LIMIT = UINT64_C(1) << 40;

/* The constraint `min_output` <= floor(factor * `input` + addend) <= `max_output`. */
struct line_point {
    uint64_t input;
    uint64_t min_output; /* 0 means that there is no lower bound. */
    uint64_t max_output;
};

/*
 * Sets `formula->factor` and `formula->bias` to the simplest line that satisfies a greedy subset of
 * `points`, an array of struct line_point. Visits the points cyclically from `start_index`, and
 * skips each point that conflicts with the accepted points. If `is_proportional` is true,
 * `formula->bias` is 0.
 */
void fit_line(const GArray *points, size_t start_index, bool is_proportional,
              struct formula *formula);

#endif
