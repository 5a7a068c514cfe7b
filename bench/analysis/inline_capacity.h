/* Recommends an inline capacity from the inline:K layouts that `growbench tune` timed. */
#ifndef ANALYSIS_INLINE_CAPACITY_H
#define ANALYSIS_INLINE_CAPACITY_H

#include "analysis/statistics.h"

/*
 * `time` and `peak_heap_bytes` are geometric means over the cases in which every layout was timed.
 */
struct inline_candidate {
    const char *layout;
    struct estimate time;   /* Warm nanoseconds per op. */
    double peak_heap_bytes; /* NaN if the heap was not observed. */
};

struct inline_recommendation {
    /* Of struct inline_candidate, by ascending inline capacity. It is empty, and the pointers below
     * are NULL, if no case was timed with every layout. */
    GArray *candidates;
    /* The candidate with the smallest inline capacity whose time is tied with the lowest time. */
    const struct inline_candidate *fastest;
    /*
     * The candidate with the lowest `peak_heap_bytes`; NULL if that field is NaN for the baseline,
     * which is the first candidate.
     */
    const struct inline_candidate *lowest_memory;
};

/*
 * Returns the inline capacity recommendation for `run`. The caller releases the result with
 * inline_recommendation_clear().
 */
struct inline_recommendation recommend_inline_capacity(const struct run *run);
void inline_recommendation_clear(struct inline_recommendation *recommendation);

typedef struct inline_recommendation InlineRecommendation;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(InlineRecommendation, inline_recommendation_clear)

/*
 * Returns whether `result` belongs to the search for an inline capacity, as opposed to the search
 * for a policy.
 */
bool is_inline_capacity_case(const struct run *run, const struct case_result *result);

#endif
