/* Compares B's memory use with A's for each workload, and after the last op of each case. */
#ifndef ANALYSIS_MEMORY_COMPARISON_H
#define ANALYSIS_MEMORY_COMPARISON_H

#include "analysis/comparison.h"

/* Selects the two metrics to compare: a byte count and a call count. */
enum memory_basis {
    MEMORY_BASIS_HEAP,    /* Observed: peak held bytes and allocator calls. */
    MEMORY_BASIS_CAPACITY /* Exact: mean wasted bytes and reallocs. */
};

/* One metric, summed over all sizes of a series, because any one size is unrepresentative. */
struct metric_difference {
    enum metric_id metric;
    bool is_different; /* True if A's and B's values differ at any size. */
    /*
     * B's sum / A's sum; not finite if A's sum is 0. Bytes are first divided by the case's mean
     * live bytes, so that the largest size does not dominate.
     */
    double ratio;
    /*
     * The case whose ratio deviates most from 1 in the direction opposite to `ratio`; NULL unless
     * it deviates by a factor above MIN_EFFECT_RATIO. `counterexample_ratio` is that case's ratio,
     * and may be infinite.
     */
    const struct case_result *counterexample;
    double counterexample_ratio;
};

/* A workload and layout on which `bytes.is_different` or `calls.is_different` is set. */
struct memory_difference {
    const struct series_group *group;
    const struct series *series;
    struct metric_difference bytes, calls;
};

struct memory_comparison {
    enum memory_basis basis;
    GArray *differences;  /* Of struct memory_difference. */
    size_t counted_count; /* The number of cases that have the call count on both sides. */
    /*
     * Of struct case_result: the cases not in `counted_count`, except those with an op that a
     * subject lacks.
     */
    GPtrArray *uncounted_results;
};

/*
 * Compares the memory use of the two subjects of `comparison` on `basis`. The result points into
 * `comparison`. The caller releases it with memory_comparison_clear().
 */
struct memory_comparison compare_subject_memory(const struct subject_comparison *comparison,
                                                enum memory_basis basis);
void memory_comparison_clear(struct memory_comparison *memory);

typedef struct memory_comparison MemoryComparison;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MemoryComparison, memory_comparison_clear)

/* The cases in which one side retains more memory after the last op than the opposite side. */
struct excess_retention {
    size_t case_count;
    /* The case with the largest difference in bytes, or NULL. */
    const struct case_comparison *worst;
};

struct excess_retention find_excess_retention(const struct subject_comparison *comparison,
                                              enum side side);

#endif
