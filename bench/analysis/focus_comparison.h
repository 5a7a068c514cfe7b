/*
 * Compares the --focus subject with the other subjects of a run, and policies with their
 * references.
 */
#ifndef ANALYSIS_FOCUS_COMPARISON_H
#define ANALYSIS_FOCUS_COMPARISON_H

#include "analysis/application_ranking.h"

/* One series of the --focus subject, and its competitors on the same workload and allocator. */
struct focus_comparison {
    const struct series_group *group;
    const struct series *focus;

    /*
     * Of struct series. If `focus` is a policy and the run has a subject with ROLE_LIBRARY, the
     * competitors are only containers.
     */
    GPtrArray *competitors;
};

/* The speedup of `focus` over `competitor`, its fastest competitor other than a reference. */
struct focus_speedup {
    const struct series *focus;
    const struct series *competitor; /* NULL if there is none; the fields below are then unset. */
    double mean, min, max;           /* The warm time of `competitor` divided by that of `focus`. */
    /* The peak heap of `focus` divided by that of `competitor`; NaN if either is missing. */
    double heap_ratio;
    struct size_range sizes; /* The sizes that `mean` covers. Unset for application workloads. */
};

/*
 * A size `n` at which `ratio`, a metric of the --focus subject divided by that of
 * `lowest_cost_competitor`, exceeds MIN_EFFECT_RATIO.
 */
struct outperformed_size {
    size_t n;
    const struct series *lowest_cost_competitor; /* Never a reference. */
    double ratio;
};

/* A reference, and the policy in the `model_policy` field of its metadata. */
struct reference_comparison {
    const struct series *policy, *reference;
    /* The warm time of `policy` divided by that of `reference`. */
    struct series_ratio time_ratio;
};

/*
 * Returns a new array with a struct focus_comparison for each series of the --focus subject in
 * `groups`.
 */
GArray *focus_comparisons_new(const struct run *run, const GPtrArray *groups);

/*
 * Returns a new array of the competitors in `comparison` that have `metric` at a size where the
 * --focus subject also has `metric`. A reference is a baseline for time only, so it is omitted for
 * other metrics.
 */
GPtrArray *select_focus_competitors(const struct focus_comparison *comparison,
                                    enum metric_id metric);

/*
 * Returns a new array with a struct outperformed_size for each n at which a competitor in
 * `comparison` outperforms the --focus subject in `metric`, in ascending order of n.
 */
GArray *find_outperformed_sizes(const struct focus_comparison *comparison, enum metric_id metric);

/*
 * Returns the speedup of the --focus subject over its fastest competitor in `comparison`. Only the
 * competitors that share the maximum number of sizes with that subject are ranked, since means over
 * different sizes are not comparable. Appends the other competitors to `excluded_series`.
 */
struct focus_speedup compute_focus_speedup(const struct focus_comparison *comparison,
                                           GPtrArray *excluded_series);

/*
 * Returns a new array of struct focus_speedup over all workloads of `applications`: one for the
 * fastest configuration of the --focus subject on each allocator, and one for its primary
 * configuration. Omits configurations with no competitor. If a container with ROLE_LIBRARY ran on
 * the same allocator, a policy is compared only with such containers.
 */
GArray *compute_overall_speedups(const struct application_ranking *applications);

/*
 * Returns a new array with a struct reference_comparison for each reference of `group` on the
 * primary allocator. Uses only sizes of at least MIN_REFERENCE_SIZE, and omits a reference that has
 * no such size.
 */
GArray *compare_policies_with_references(const struct series_group *group);

#endif
