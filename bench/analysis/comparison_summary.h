/*
 * The overall result of `growbench compare`: mean ratios over the primary cases, and a summary of
 * the remaining cases.
 */
#ifndef ANALYSIS_COMPARISON_SUMMARY_H
#define ANALYSIS_COMPARISON_SUMMARY_H

#include "analysis/comparison.h"

/* A set of timed cases. Every ratio is B's time / A's time. */
struct case_set_summary {
    GPtrArray *cases; /* Of struct case_comparison. */
    size_t inconclusive_count;
    double time_ratio; /* The geometric mean of the ratios; NaN for an empty set. */
    /* The case with the highest ratio; NULL for an empty set. */
    const struct case_comparison *worst;
    /*
     * The case with the lowest ratio; NULL if it equals `worst` or its ratio is at least 1 /
     * MIN_EFFECT_RATIO.
     */
    const struct case_comparison *best;
};

struct comparison_summary {
    /* The timed cases of application workloads, or all timed cases if there is no such case. */
    struct case_set_summary primary;
    /* True if `primary` contains the cases of application workloads. */
    bool is_primary_application;
    /*
     * The geometric mean of B's peak memory / A's peak memory over `primary`, or NaN if a case
     * lacks it. Memory is the heap if run_compares_container(), and otherwise the capacity.
     */
    double memory_ratio;
    /*
     * Of struct case_comparison: the cases of `primary` whose confidence interval and
     * `primary.time_ratio` are on opposite sides of 1. Includes inconclusive cases, but none with
     * VERDICT_SAME.
     */
    GPtrArray *counterexamples;

    struct case_set_summary secondary; /* The timed cases that are not in `primary`. */
    size_t untimed_count;              /* The number of skipped or failed cases. */
    size_t untimed_application_count;  /* The part of `untimed_count` on application workloads. */

    /*
     * Indexed by enum side: the case in which the side's final capacity exceeds that of the
     * opposite side by the most bytes, among the cases in which only the opposite side shrinks.
     * NULL if there is no such case.
     */
    const struct case_result *case_without_shrink[2];
};

/*
 * Returns a summary of `comparison`. The result points into `comparison`. The caller releases it
 * with comparison_summary_clear().
 */
struct comparison_summary summarize_comparison(const struct subject_comparison *comparison);
void comparison_summary_clear(struct comparison_summary *summary);

typedef struct comparison_summary ComparisonSummary;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ComparisonSummary, comparison_summary_clear)

#endif
