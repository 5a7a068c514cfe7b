/* Recommends policies from a run of `growbench tune`, by time and by unused capacity. */
#ifndef ANALYSIS_TUNING_H
#define ANALYSIS_TUNING_H

#include "analysis/statistics.h"

struct tuning_candidate {
    const char *spec;
    bool is_search_result; /* The search selected the policy. */
    bool is_current;       /* `spec` is a --policy value. `is_search_result` may be set too. */

    /* Warm nanoseconds per op: the geometric mean over the cases in which every candidate was
     * timed, or NaN if there is no such case. */
    struct estimate time;
    double unused_fraction; /* The maximum of the cases' mean fractions of unused capacity. */
    double realloc_count;   /* The sum of METRIC_REALLOCS over all cases. */

    /*
     * The next three flags require `is_search_result`. Each point of the Pareto frontier has more
     * unused capacity than the previous point, and a time that is lower by at least the factor
     * MIN_EFFECT_RATIO.
     */
    bool is_on_frontier;
    /*
     * True if `time` is tied with that of the fastest candidate. False for that candidate itself.
     */
    bool is_tied_with_fastest;
    /*
     * True if `unused_fraction` equals that of the lowest-memory candidate. False for that
     * candidate itself.
     */
    bool is_tied_with_lowest_memory;
};

static inline struct tuning_candidate *get_tuning_candidate(const GArray *candidates, size_t index)
{
    return &g_array_index(candidates, struct tuning_candidate, index);
}

/* A recommended candidate, and the case in which it is slowest relative to a competitor. */
struct recommended_candidate {
    const struct tuning_candidate *candidate; /* NULL if no candidate qualifies. */
    /* The competitor's result in the case where `candidate` is slower by the largest ratio, or NULL
     * if `candidate` is faster or tied in every case. */
    const struct case_result *worst_case;
    double worst_time_ratio; /* The time of `candidate` / the time of `worst_case`. */
};

/*
 * The search results that improve on `current`, one of the user's policies. Each `worst_case` is
 * relative to `current`.
 */
struct tuning_alternatives {
    const struct tuning_candidate *current;
    /*
     * The fastest search result whose `unused_fraction` is at most that of `current`, among those
     * that are faster than `current` and not tied.
     */
    struct recommended_candidate faster;
    /*
     * The search result with the lowest `unused_fraction`, among those that reduce it by a factor
     * above MIN_EFFECT_RATIO and increase `time` by a factor below MIN_EFFECT_RATIO.
     */
    struct recommended_candidate lower_memory;
    /*
     * Both fields are NULL unless `current` and the search results used different resize methods.
     */
    const char *current_resize_method, *search_resize_method;
};

struct tuning_recommendation {
    GArray *candidates; /* Of struct tuning_candidate, by ascending unused fraction, then time. */
    GPtrArray
        *excluded_cases; /* One case result for each case that some candidate has no time for. */

    /* False if no case was timed with every candidate. The fields below are then NULL or empty. */
    bool has_frontier;
    struct recommended_candidate
        fastest; /* Its `worst_case` is relative to all other search results. */
    const struct tuning_candidate *lowest_memory;
    GArray *alternatives; /* Of struct tuning_alternatives, in the order of `candidates`. */
};

/*
 * Returns the policy recommendations for the tuning run `run`. The result points into `run`. The
 * caller releases it with tuning_recommendation_clear().
 */
struct tuning_recommendation recommend_tuned_policies(const struct run *run);
void tuning_recommendation_clear(struct tuning_recommendation *recommendation);

typedef struct tuning_recommendation TuningRecommendation;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TuningRecommendation, tuning_recommendation_clear)

#endif
