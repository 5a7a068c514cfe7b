#include "profiler/analyze/element_size.h"

#include <math.h>

/* The terms of element_size_compute_score, as natural logarithms. */
constexpr double HEADER_PENALTY = 3;
constexpr double STRIDE_MATCH_BONUS = 2.5;
constexpr double PADDED_ELEMENT_PENALTY = 4;

bool element_size_is_feasible(const struct call_site_observations *observations, size_t elem_size)
{
    /*
     * The minimum `observations->resizes->len` for a nonzero `header_bytes`, which is an additional
     * model parameter.
     */
    constexpr int MIN_RESIZES_FOR_HEADER = 4;
    if (observations->size_gcd % elem_size || elem_size > MAX(1, observations->min_block_bytes))
        return false;
    const size_t header_bytes = observations->min_block_bytes % elem_size;
    return !header_bytes || (header_bytes % sizeof(size_t) == 0 &&
                             observations->resizes->len >= MIN_RESIZES_FOR_HEADER);
}

static double get_element_size_prior(size_t elem_size)
{
    if (elem_size == 8)
        return 0.3;
    if (elem_size == 1 || elem_size == 4)
        return 0.2;
    return (elem_size % 4 ? 0.1 : 1.6) / (double)(elem_size + 8);
}

/*
 * Returns the prior probability, relative to a uniform distribution, that a length ends
 * `remainder_bytes` into an element. The last element is expected to be completely written, or if
 * `is_padded`, more than half written.
 */
static double get_remainder_prior_ratio(size_t remainder_bytes, size_t elem_size, bool is_padded)
{
    if (is_padded)
        return !remainder_bytes || remainder_bytes > elem_size / 2 ? 1.8 : 0.1;
    return !remainder_bytes ? 0.9 * (double)elem_size : 0.1;
}

/*
 * Returns the log-likelihood ratio of `observations->lengths` against uniformly random lengths. A
 * length is a multiple of `elem_size`, minus the unwritten trailing bytes of the last element. The
 * remainder modulo `elem_size` tends to repeat, so it is modeled with a Dirichlet-multinomial
 * distribution.
 */
static double compute_length_score(const struct call_site_observations *observations,
                                   size_t elem_size, bool is_padded)
{
    const size_t *lengths = (const void *)observations->lengths->data;
    const size_t header_bytes = observations->min_block_bytes % elem_size;
    const double prior_weight = is_padded ? 16 : 1; /* In pseudocounts. */
    double score = is_padded ? -PADDED_ELEMENT_PENALTY : 0;
    if (elem_size == 1)
        return score;
    for (size_t i = 0; i < observations->lengths->len; i++) {
        const size_t remainder_bytes = (lengths[i] + elem_size - header_bytes) % elem_size;
        double weight = prior_weight *
                        get_remainder_prior_ratio(remainder_bytes, elem_size, is_padded) /
                        (double)elem_size;
        for (size_t j = 0; j < i; j++)
            weight += lengths[j] % elem_size == lengths[i] % elem_size;
        score += log(weight / ((double)i + prior_weight) * (double)elem_size);
    }
    return score;
}

static double compute_stride_score(size_t stride_bytes, size_t elem_size)
{
    if (!stride_bytes)
        return 0;
    if (elem_size == stride_bytes)
        return STRIDE_MATCH_BONUS;
    return elem_size % stride_bytes ? -STRIDE_MATCH_BONUS : 0;
}

double element_size_compute_score(const struct call_site_observations *observations,
                                  size_t elem_size)
{
    const bool has_header = observations->min_block_bytes % elem_size != 0;
    return log(get_element_size_prior(elem_size)) - (has_header ? HEADER_PENALTY : 0) +
           compute_stride_score(observations->stride_bytes, elem_size) +
           fmax(compute_length_score(observations, elem_size, false),
                compute_length_score(observations, elem_size, true));
}
