#include "analysis/case_matrix.h"

struct case_matrix case_matrix_create(size_t candidate_count)
{
    return (struct case_matrix){.candidate_count = candidate_count, .results = g_ptr_array_new()};
}

void case_matrix_clear(struct case_matrix *matrix)
{
    g_clear_pointer(&matrix->results, g_ptr_array_unref);
}

size_t case_matrix_get_case_count(const struct case_matrix *matrix)
{
    return matrix->candidate_count ? matrix->results->len / matrix->candidate_count : 0;
}

const struct case_result *case_matrix_get_result(const struct case_matrix *matrix,
                                                 size_t case_index, size_t candidate_index)
{
    return matrix->results->pdata[case_index * matrix->candidate_count + candidate_index];
}

bool case_matrix_is_case_timed(const struct case_matrix *matrix, size_t case_index)
{
    for (size_t i = 0; i < matrix->candidate_count; i++) {
        const struct case_result *result = case_matrix_get_result(matrix, case_index, i);
        if (!case_result_find_metric(result, METRIC_NS_PER_OP))
            return false;
    }
    return true;
}

struct estimate case_matrix_compute_mean(const struct case_matrix *matrix, size_t candidate_index,
                                         enum metric_id metric)
{
    struct mean_accumulator mean = {};
    for (size_t i = 0; i < case_matrix_get_case_count(matrix); i++) {
        const struct case_result *result = case_matrix_get_result(matrix, i, candidate_index);
        if (case_matrix_is_case_timed(matrix, i))
            mean_accumulator_add_estimate(&mean, get_metric_estimate(result, metric), result);
    }
    return mean_accumulator_get_estimate(&mean);
}
