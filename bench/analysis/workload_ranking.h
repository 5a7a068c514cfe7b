/*
 * Ranks the subjects on one workload. The rankings include only series on the primary allocator,
 * exclude references, and use the best configuration of each policy.
 */
#ifndef ANALYSIS_WORKLOAD_RANKING_H
#define ANALYSIS_WORKLOAD_RANKING_H

#include "analysis/ranking.h"
#include "analysis/series_group.h"

/* The largest n in the ranking of small arrays. */
constexpr size_t MAX_SMALL_ARRAY_SIZE = 100;

/*
 * Returns a new ranking of the series of `group` by the geometric mean of warm time over the ranked
 * sizes up to `max_n`. The ranking has no entries if there is no such size.
 */
struct ranking *rank_workload_by_time(const struct series_group *group, size_t max_n);

/* Series that are tied on unused capacity. */
struct unused_capacity_tier {
    GPtrArray *series;
    double unused_fraction;

    /*
     * The series' mean time divided by that of the summary's `fastest`. NaN if the tier has several
     * series, or if the series is `fastest` or untimed.
     */
    double time_ratio;
};

struct unused_capacity_summary {
    /*
     * The tiers in ascending order of `unused_fraction`. A fraction of 0 implies a resize on every
     * op, so in that case a second tier holds the lowest nonzero fraction. There are no tiers if
     * fewer than two subjects can be ranked.
     */
    struct unused_capacity_tier tiers[2];
    size_t tier_count;

    const struct series *fastest; /* NULL if no series was timed at all ranked sizes. */
    bool is_fastest_below_tiers; /* The subject of `fastest` is ranked, but in none of the tiers. */
    GPtrArray *excluded_series;  /* The policies that lack counters at a ranked size. */
};

/*
 * Ranks the subjects of `group` by unused capacity, which is computed from counters, so untimed
 * policies are included. A container is included only if it reports its capacity. The caller clears
 * the summary.
 */
struct unused_capacity_summary summarize_unused_capacity(const struct series_group *group);
void unused_capacity_summary_clear(struct unused_capacity_summary *summary);

#endif
