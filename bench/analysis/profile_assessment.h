/* The conclusion of a profile: its verdict, totals, recommendations and limitations. */
#ifndef ANALYSIS_PROFILE_ASSESSMENT_H
#define ANALYSIS_PROFILE_ASSESSMENT_H

#include "analysis/recommendations.h"

/* The maximum numbers of listed recommendations with and without `is_actionable`. */
constexpr int MAX_LISTED_ACTIONABLE = 8;
constexpr int MAX_LISTED_QUADRATIC = 3;
/* The number of costliest call sites that a brief report shows. */
constexpr int PRIMARY_CALL_SITE_COUNT = 8;

/* The overall conclusion. If several apply, the first one in this order is used. */
enum profile_verdict {
    PROFILE_NO_DATA, /* There are no call sites, and part of the program was not profiled. */
    PROFILE_NO_CALL_SITES,
    PROFILE_HAS_ACTIONABLE_CHANGE,
    PROFILE_INCOMPLETE,              /* Part of the program was not profiled. */
    PROFILE_HAS_QUADRATIC_CALL_SITE, /* A larger input may meet the savings threshold. */
    PROFILE_NO_ACTIONABLE_CHANGE,
};

/* The parts of a profile that are estimated or missing. */
struct profile_limitations {
    uint64_t unfinished_array_count, estimated_array_count;
    size_t trace_count; /* The number of call sites for which call_site_needs_trace() is true. */
    size_t guessed_trace_count; /* The number of traces that contain guessed ops. */
    size_t sampled_trace_count;
    /*
     * The number of unsampled traces without shifts whose `trace_reallocs` differs from the call
     * site's `reallocs`.
     */
    size_t mismatched_trace_count;
    size_t missing_trace_count;
    /*
     * The distinct files without debug symbols among the first PRIMARY_CALL_SITE_COUNT call sites.
     * NULL-terminated.
     */
    const char *files_without_lines[PRIMARY_CALL_SITE_COUNT + 1];
};

/* Sums over all call sites. Each time is at most the program's CPU time. */
struct profile_totals {
    double resize_count, resize_ms, shift_ms, peak_unused_bytes;
};

struct profile_assessment {
    enum profile_verdict verdict;
    struct profile_totals totals;
    /* The first `listed_count` elements are valid, in the order of collect_recommendations(). */
    struct recommendation recommendations[MAX_LISTED_ACTIONABLE + MAX_LISTED_QUADRATIC];
    size_t listed_count, unlisted_count;
    size_t actionable_count; /* The recommendations with `is_actionable`, listed or not. */
    struct profile_limitations limitations;
};

/*
 * Returns the assessment of the call sites of `profile`. The result points into `profile`, and owns
 * no memory.
 */
struct profile_assessment assess_profile(const struct profile *profile);

#endif
