/* The state and the operations that the formula searches in fit.c and minimize.c share. */
#ifndef POLICY_FIT_SEARCH_H
#define POLICY_FIT_SEARCH_H

#include "policy/fit/transitions.h"
#include "policy/formula.h"

struct formula_search {
    const GArray *transitions; /* Of struct transition: the rows to predict. */
    size_t elem_size;
    bool scores_additions_only; /* If true, only the rows that add elements are scored. */
    struct formula best;
    size_t best_error_count; /* The number of rows that `best` mispredicts, including duplicates. */
    size_t cost;             /* The number of rows and resizes simulated in the current stage. */
    size_t max_cost;         /* The limit on `cost`, above which no candidate is evaluated. */
};

/*
 * Returns whether `formula` predicts the capacity after `transition`. Adds 1 and the number of
 * simulated resizes to `*cost`.
 */
bool formula_predicts_transition(struct formula *formula, size_t elem_size,
                                 const struct transition *transition, size_t *cost);

/*
 * Returns the value that `formula` multiplies by `formula->factor` at the first resize of
 * `transition`.
 */
size_t formula_get_input(const struct formula *formula, const struct transition *transition);

/*
 * Replaces `search->best` with `formula` if the number of rows that `formula` mispredicts is below
 * `search->best_error_count`. The lower compute_formula_complexity() breaks a tie. Does nothing if
 * `search->cost` exceeds `search->max_cost`.
 */
void formula_search_try_candidate(struct formula_search *search, struct formula formula);

/* Tries variants of `search->best` that differ in reserve=, new=, clear= or the shrink keys. */
void formula_search_try_non_growth_keys(struct formula_search *search);

/*
 * Returns a new array of struct grow_ratio: the ratios in (0, `max_ratio`] that are common in
 * source code, such as small fractions and hundredths.
 */
GArray *list_common_ratios(uint32_t max_ratio);

#endif
