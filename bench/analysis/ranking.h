/*
 * Orders series by one cost, and determines which of them are tied. All rankings of a run use this
 * module.
 */
#ifndef ANALYSIS_RANKING_H
#define ANALYSIS_RANKING_H

#include "analysis/series.h"

/* Lower is better for every cost. The cost determines the criterion for a tie. */
enum ranking_cost {
    COST_TIME,            /* Tied according to estimates_are_tied(). */
    COST_PEAK_HEAP,       /* Tied if the ratio is below MIN_EFFECT_RATIO. */
    COST_UNUSED_FRACTION, /* Tied if equal to three significant digits. */
};

struct ranking_entry {
    const struct series *series;
    struct estimate value;
};

struct ranking {
    enum ranking_cost cost;
    GArray *entries;            /* Of struct ranking_entry, in ascending order of the median. */
    GPtrArray *excluded_series; /* The series that were added without a finite value. */
};

struct ranking *ranking_new(enum ranking_cost cost);
void ranking_free(struct ranking *ranking);
typedef struct ranking Ranking;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranking, ranking_free)

/*
 * Inserts `series` into `ranking` after all entries with a lower or equal median. If the median of
 * `value` is not finite, appends `series` to `excluded_series` instead.
 */
void ranking_add_series(struct ranking *ranking, const struct series *series,
                        struct estimate value);

/* Like ranking_add_series(), for a `value` that has no bounds. */
void ranking_add_exact_value(struct ranking *ranking, const struct series *series, double value);

/*
 * Removes all but the best configuration of each policy from `ranking`. Among entries with equal
 * medians, primary configurations are moved to the front first.
 */
void ranking_deduplicate_policies(struct ranking *ranking);

static inline const struct ranking_entry *ranking_get_entry(const struct ranking *ranking,
                                                            size_t index)
{
    return &g_array_index(ranking->entries, struct ranking_entry, index);
}

static inline const struct series *ranking_get_series(const struct ranking *ranking, size_t index)
{
    return ranking_get_entry(ranking, index)->series;
}

/* Returns the series of the first entry of `ranking`, or NULL if `ranking` has no entries. */
const struct series *ranking_get_best_series(const struct ranking *ranking);

/*
 * Returns the median of the second entry of `ranking` divided by the median of the first. `ranking`
 * must have at least two entries.
 */
double ranking_compute_second_to_first_ratio(const struct ranking *ranking);

/*
 * Returns a new array of the series at `index` in `ranking`, and of each later series that is tied
 * with the series at `index`.
 */
GPtrArray *ranking_find_ties(const struct ranking *ranking, size_t index);

/*
 * Returns whether `better` and `worse` are tied under the criterion of `cost`. Except for
 * COST_UNUSED_FRACTION, also returns true if `worse` is lower than `better`.
 */
bool costs_are_tied(enum ranking_cost cost, struct estimate better, struct estimate worse);

#endif
