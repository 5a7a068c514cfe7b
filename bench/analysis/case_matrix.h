/* A matrix of case results by case and candidate, so that all means cover the same cases. */
#ifndef ANALYSIS_CASE_MATRIX_H
#define ANALYSIS_CASE_MATRIX_H

#include "analysis/statistics.h"

struct case_matrix {
    size_t candidate_count;
    /* Of struct case_result, in row-major order with one row for each case. The caller appends
     * whole rows, with NULL where a candidate has no result. */
    GPtrArray *results;
};

struct case_matrix case_matrix_create(size_t candidate_count);
void case_matrix_clear(struct case_matrix *matrix);

typedef struct case_matrix CaseMatrix;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CaseMatrix, case_matrix_clear)

size_t case_matrix_get_case_count(const struct case_matrix *matrix);

/* Returns the result at `case_index` and `candidate_index`, or NULL if there is none. */
const struct case_result *case_matrix_get_result(const struct case_matrix *matrix,
                                                 size_t case_index, size_t candidate_index);

/* Returns whether every candidate of `matrix` has a warm time for the case at `case_index`. */
bool case_matrix_is_case_timed(const struct case_matrix *matrix, size_t case_index);

/*
 * Returns the geometric mean of `metric` for the candidate at `candidate_index` over the cases of
 * `matrix` in which every candidate was timed, or NaN if there is no such case.
 */
struct estimate case_matrix_compute_mean(const struct case_matrix *matrix, size_t candidate_index,
                                         enum metric_id metric);

#endif
