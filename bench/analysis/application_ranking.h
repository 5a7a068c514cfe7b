/*
 * Ranks the subjects over all application workloads of a run. In this module, a series argument
 * identifies a subject and configuration on every workload, and `cost` is COST_TIME or
 * COST_PEAK_HEAP.
 */
#ifndef ANALYSIS_APPLICATION_RANKING_H
#define ANALYSIS_APPLICATION_RANKING_H

#include "analysis/ranking.h"
#include "analysis/series_group.h"

/* An application workload at one size. Means are over cases, so every size has the same weight. */
struct application_case {
    const struct series_group *group;
    size_t n;
    bool has_multiple_elem_sizes; /* True if the run has the workload with several element sizes. */
};

struct application_ranking {
    GArray *cases; /* Of struct application_case. Empty if no application workload was timed. */

    /*
     * The series of all roles and allocators, ranked by mean time. A series that has no time for
     * one of `cases` is excluded.
     */
    struct ranking *overall;

    /*
     * Of struct series: the series of the --focus subject for each workload on which that subject
     * was skipped. `cases` omits those workloads, so that a user's container is ranked even if it
     * lacks an op that one workload requires.
     */
    GPtrArray *skipped_focus_series;

    /*
     * The primary allocator if a series of `overall` uses it; otherwise the allocator of the
     * fastest entry.
     */
    const char *allocator;
    bool has_multiple_allocators;
};

/* The costs of a numerator series divided by the costs of a denominator series. */
struct application_ratio {
    double mean;              /* The ratio of the geometric means. */
    struct value_range range; /* The minimum and maximum of the per-case ratios. */

    /*
     * The case with the highest ratio among those in which the numerator's cost is higher and not
     * tied; NULL if there is no such case.
     */
    const struct application_case *worst_case;
    double worst_ratio;
};

/*
 * A case in which another series has a lower cost than the first entry of a ranking, and
 * costs_are_tied() is false.
 */
struct outperformed_case {
    const struct application_case *application_case;
    const struct series *lowest_cost_competitor;
    double ratio; /* The first entry's cost divided by the cost of `lowest_cost_competitor`. */
    bool has_overlapping_samples;
};

/* Bits of a `role_mask`. References are never selected. */
constexpr unsigned SELECT_POLICIES = 1U << ROLE_POLICY;
constexpr unsigned SELECT_CONTAINERS = 1U << ROLE_LIBRARY;

/*
 * Returns a new ranking over the application workloads of `groups`. `groups` is from
 * series_groups_new(), and must outlive the result.
 */
struct application_ranking *application_ranking_new(const GPtrArray *groups);
void application_ranking_free(struct application_ranking *applications);
typedef struct application_ranking ApplicationRanking;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ApplicationRanking, application_ranking_free)

static inline const struct application_case *
application_ranking_get_case(const struct application_ranking *applications, size_t index)
{
    return &g_array_index(applications->cases, struct application_case, index);
}

/* Returns the `cost` of `series` in `application_case`, or NaN if it was not measured. */
struct estimate application_case_get_cost(const struct application_case *application_case,
                                          const struct series *series, enum ranking_cost cost);

/*
 * Returns the geometric mean of `cost` for `series` over the cases of `applications`, or NaN if a
 * case lacks `cost`.
 */
struct estimate application_ranking_compute_mean(const struct application_ranking *applications,
                                                 const struct series *series,
                                                 enum ranking_cost cost);

struct application_ratio
application_ranking_compute_ratio(const struct application_ranking *applications,
                                  const struct series *numerator, const struct series *denominator,
                                  enum ranking_cost cost);

/*
 * Returns a new ranking by `cost` of the series of `applications->overall` that use `allocator` and
 * match `role_mask`.
 */
struct ranking *application_ranking_select_subjects(const struct application_ranking *applications,
                                                    const char *allocator, enum ranking_cost cost,
                                                    unsigned role_mask);

/*
 * Returns a new ranking by `cost` of the policies on `applications->allocator`. The effect of
 * another layout or of a pool is not due to the policy, so the ranking omits non-flat and pooled
 * series if at least two other series remain.
 */
struct ranking *application_ranking_select_policies(const struct application_ranking *applications,
                                                    enum ranking_cost cost);

/* Returns the fastest container with ROLE_LIBRARY on `allocator`, or NULL if there is none. */
const struct series *
application_ranking_find_fastest_container(const struct application_ranking *applications,
                                           const char *allocator);

/*
 * Returns a new array of struct outperformed_case for the first entry of `ranking`, which must not
 * be empty. The means in `ranking` do not show these cases.
 */
GArray *application_ranking_find_outperformed_cases(const struct application_ranking *applications,
                                                    const struct ranking *ranking);

#endif
