#include "analysis/policy_recommendation.h"

#include "analysis/complexity.h"

#include <math.h>

static bool has_primary_config(const GPtrArray *series_list, const char *policy)
{
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        if (series->is_primary_config && series->key->subject == policy)
            return true;
    }
    return false;
}

static bool has_peak_heap_measurement(const struct application_ranking *applications,
                                      const struct series *series)
{
    return isfinite(application_ranking_compute_mean(applications, series, COST_PEAK_HEAP).median);
}

static struct ranking *rank_core_operation_policies(const struct application_ranking *applications,
                                                    const GPtrArray *core_series)
{
    struct ranking *ranking = ranking_new(COST_TIME);
    for (size_t i = 0; i < applications->overall->entries->len; i++) {
        const struct ranking_entry *entry = ranking_get_entry(applications->overall, i);
        const struct series *series = entry->series;
        if (series->is_primary_config && has_primary_config(core_series, series->key->subject) &&
            has_peak_heap_measurement(applications, series))
            ranking_add_series(ranking, series, entry->value);
    }
    return ranking;
}

/*
 * Returns whether the mean `cost` of `series` is below that of `other`, and the two are not tied.
 */
static bool has_significantly_lower_cost(const struct application_ranking *applications,
                                         const struct series *series, const struct series *other,
                                         enum ranking_cost cost)
{
    return !costs_are_tied(cost, application_ranking_compute_mean(applications, series, cost),
                           application_ranking_compute_mean(applications, other, cost));
}

/*
 * Updates `fastest`, `lowest_memory` and `candidate_count` of `recommendation` with `series`. Calls
 * must be in ascending order of mean time.
 */
static void add_candidate_policy(struct policy_recommendation *recommendation,
                                 const struct application_ranking *applications,
                                 const struct series *series)
{
    if (!recommendation->candidate_count) {
        recommendation->fastest = series;
        recommendation->lowest_memory = series;
    } else if (has_significantly_lower_cost(applications, series, recommendation->lowest_memory,
                                            COST_PEAK_HEAP)) {
        recommendation->lowest_memory = series;
    }
    recommendation->candidate_count++;
}

struct policy_recommendation recommend_policy(const struct application_ranking *applications,
                                              const GPtrArray *core_series)
{
    struct policy_recommendation recommendation = {
        .policies = rank_core_operation_policies(applications, core_series)};
    if (recommendation.policies->entries->len < 2)
        return recommendation;

    const struct series *container =
        application_ranking_find_fastest_container(applications, applications->allocator);
    if (container && has_peak_heap_measurement(applications, container))
        recommendation.fastest_container = container;

    const struct series *fastest_linear = nullptr;
    for (size_t i = 0; i < recommendation.policies->entries->len; i++) {
        const struct series *series = ranking_get_series(recommendation.policies, i);
        const enum complexity complexity =
            classify_append_complexity(series_find_growth_sequence(series));
        if (complexity == COMPLEXITY_CONSTANT)
            add_candidate_policy(&recommendation, applications, series);
        else if (complexity == COMPLEXITY_LINEAR && !fastest_linear)
            fastest_linear = series;
    }
    const struct series *fastest = recommendation.fastest;
    if (!fastest)
        return recommendation;
    recommendation.is_time_tied = !has_significantly_lower_cost(
        applications, fastest, recommendation.lowest_memory, COST_TIME);
    if (fastest_linear &&
        has_significantly_lower_cost(applications, fastest, fastest_linear, COST_TIME))
        recommendation.slower_linear = fastest_linear;
    return recommendation;
}

void policy_recommendation_clear(struct policy_recommendation *recommendation)
{
    ranking_free(recommendation->policies);
}
