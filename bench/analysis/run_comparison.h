/* Compares two separate runs, A and B. Their samples are not paired, so times get no verdict. */
#ifndef ANALYSIS_RUN_COMPARISON_H
#define ANALYSIS_RUN_COMPARISON_H

#include "analysis/series_group.h"

enum counter_match {
    COUNTERS_ONLY_IN_A, /* Only run A has the case. */
    COUNTERS_ONLY_IN_B,
    COUNTERS_DIFFERENT,
    COUNTERS_SAME,
    COUNTERS_MISSING, /* A run has no counters for a policy's case. */
    /* A run has no counters for a container's case, where they are optional. */
    COUNTERS_NOT_APPLICABLE
};

struct matched_case {
    const struct case_result *a, *b; /* One of them is NULL if only one run has the case. */
    enum counter_match counters;
};

enum machine_match {
    MACHINE_SAME,
    MACHINE_DIFFERENT,
    MACHINE_UNKNOWN /* No property of the machine differs, but the CPU model is not stored. */
};

/* The code of the built-in containers is the same in both runs, so their times are a control. */
struct time_drift {
    bool is_significant; /* `control_ratio` or its reciprocal is at least EQUIVALENCE_MARGIN. */
    size_t control_case_count;
    /* The geometric mean of B's warm time / A's warm time for the built-in containers. */
    double control_ratio;
    /* The corresponding mean for all other subjects, divided by `control_ratio`; or NaN. */
    double adjusted_ratio;
};

struct run_comparison {
    /* Of struct matched_case: the cases of A, followed by those that only B has. */
    GArray *cases;
    size_t shared_count, only_in_a_count, only_in_b_count;
    size_t counted_count; /* The number of cases that have counters in both runs. */
    size_t changed_count; /* The number of cases with COUNTERS_DIFFERENT. */

    /*
     * The geometric mean of B's warm time / A's warm time over the cases that both runs timed, or
     * NaN if there is no such case.
     */
    double mean_time_ratio;
    struct value_range time_ratios;
    struct time_drift drift;

    enum machine_match machine;
    /* The properties of the machine and of the build that differ. */
    enum run_property different_properties[PROPERTY_COUNT];
    size_t different_property_count;
    /* True if both runs have times, and their PROPERTY_WARM_HEAP values differ. */
    bool is_warm_heap_different;
};

/*
 * Compares run `b` with run `a`. The result points into both runs. The caller releases it with
 * run_comparison_clear().
 */
struct run_comparison compare_runs(const struct run *a, const struct run *b);
void run_comparison_clear(struct run_comparison *comparison);

typedef struct run_comparison RunComparison;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunComparison, run_comparison_clear)

/*
 * Returns `metric` of `b` divided by `metric` of `a`: the ratio of the medians, with bounds from
 * the extreme samples of both results. Returns NaN if a result is NULL or lacks `metric`.
 */
struct estimate compute_unpaired_ratio(const struct case_result *a, const struct case_result *b,
                                       enum metric_id metric);

/*
 * Returns the geometric mean, over the cases of `group`, of the warm time in run `b` divided by the
 * warm time in run A; or NaN. `group` belongs to run A.
 */
double compute_group_time_ratio(const struct series_group *group, const struct run *b);

#endif
