#include "analysis/workload_ranking.h"

#include <math.h>

static bool should_rank_series(const struct series *series)
{
    return series->role != ROLE_REFERENCE && series->uses_primary_allocator;
}

struct ranking *rank_workload_by_time(const struct series_group *group, size_t max_n)
{
    const size_t *sizes = (const void *)group->ranked_sizes->data;
    const size_t size_count = series_group_get_ranked_range(group, max_n).count;
    struct ranking *ranking = ranking_new(COST_TIME);
    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *series = group->series->pdata[i];
        if (should_rank_series(series))
            ranking_add_series(ranking, series,
                               series_compute_mean_time(series, sizes, size_count));
    }
    ranking_deduplicate_policies(ranking);
    return ranking;
}

/*
 * Adds to `summary` the tier that starts at entry `index` of `ranking`. Returns the index after the
 * tier.
 */
static size_t add_unused_capacity_tier(struct unused_capacity_summary *summary,
                                       const struct ranking *ranking, size_t index)
{
    const struct ranking_entry *entry = ranking_get_entry(ranking, index);
    struct unused_capacity_tier tier = {.series = ranking_find_ties(ranking, index),
                                        .unused_fraction = entry->value.median,
                                        .time_ratio = NAN};
    if (tier.series->len == 1 && summary->fastest && entry->series != summary->fastest)
        tier.time_ratio = entry->series->mean_time.median / summary->fastest->mean_time.median;
    summary->tiers[summary->tier_count++] = tier;
    return index + tier.series->len;
}

static bool ranking_suffix_contains_subject(const struct ranking *ranking, size_t start_index,
                                            struct subject_id subject)
{
    for (size_t i = start_index; i < ranking->entries->len; i++) {
        if (case_key_has_subject(ranking_get_series(ranking, i)->key, subject))
            return true;
    }
    return false;
}

struct unused_capacity_summary summarize_unused_capacity(const struct series_group *group)
{
    g_autoptr(Ranking) time_ranking = ranking_new(COST_TIME);
    g_autoptr(Ranking) ranking = ranking_new(COST_UNUSED_FRACTION);
    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *series = group->series->pdata[i];
        if (!should_rank_series(series) ||
            (series->is_container && !isfinite(series->mean_unused_fraction)))
            continue;
        ranking_add_series(time_ranking, series, series->mean_time);
        ranking_add_exact_value(ranking, series, series->mean_unused_fraction);
    }
    ranking_deduplicate_policies(time_ranking);
    ranking_deduplicate_policies(ranking);

    struct unused_capacity_summary summary = {.fastest = ranking_get_best_series(time_ranking),
                                              .excluded_series =
                                                  g_ptr_array_ref(ranking->excluded_series)};
    if (ranking->entries->len < 2)
        return summary;
    size_t next_index = add_unused_capacity_tier(&summary, ranking, 0);
    if (summary.tiers[0].unused_fraction == 0 && next_index < ranking->entries->len)
        next_index = add_unused_capacity_tier(&summary, ranking, next_index);
    summary.is_fastest_below_tiers =
        summary.fastest && ranking_suffix_contains_subject(
                               ranking, next_index, case_key_get_subject(summary.fastest->key));
    return summary;
}

void unused_capacity_summary_clear(struct unused_capacity_summary *summary)
{
    for (size_t i = 0; i < summary->tier_count; i++)
        g_ptr_array_unref(summary->tiers[i].series);
    g_ptr_array_unref(summary->excluded_series);
}
