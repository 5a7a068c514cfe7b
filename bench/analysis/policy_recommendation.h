/* Recommends a policy, from the time and the peak heap on the application workloads. */
#ifndef ANALYSIS_POLICY_RECOMMENDATION_H
#define ANALYSIS_POLICY_RECOMMENDATION_H

#include "analysis/application_ranking.h"

/* All series pointers are NULL if fewer than two policies can be compared. */
struct policy_recommendation {
    struct ranking *policies; /* The compared policies, by mean time. */

    /* The fastest container with ROLE_LIBRARY; NULL if there is none, or if it has no peak heap. */
    const struct series *fastest_container;

    /*
     * The number of policies with amortized O(1) appends. `fastest` and `lowest_memory` are
     * selected among them, and are NULL if `candidate_count` is 0.
     */
    size_t candidate_count;
    const struct series *fastest;
    /* The candidate with the lowest peak heap. Of tied candidates, the faster one is selected. */
    const struct series *lowest_memory;
    bool is_time_tied; /* True if the times of `fastest` and `lowest_memory` are tied. */

    /*
     * The fastest policy with O(n) appends, if it is slower than `fastest` and not tied; otherwise
     * NULL.
     */
    const struct series *slower_linear;
};

/*
 * Compares the policies that have a primary configuration in `core_series`, and both a time and a
 * peak heap in `applications`. The caller clears the result.
 */
struct policy_recommendation recommend_policy(const struct application_ranking *applications,
                                              const GPtrArray *core_series);
void policy_recommendation_clear(struct policy_recommendation *recommendation);

#endif
