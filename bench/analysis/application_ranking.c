#include "analysis/application_ranking.h"

#include <math.h>

/*
 * Returns a series of the --focus subject if all of that subject's series in `group` were skipped;
 * otherwise NULL.
 */
static const struct series *find_skipped_focus_series(const struct series_group *group)
{
    const struct series *skipped_focus = nullptr;
    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *series = group->series->pdata[i];
        if (!series->is_focus)
            continue;
        if (!series_get_result(series, 0)->skip_reason || !isnan(series->mean_time.median))
            return nullptr;
        skipped_focus = series;
    }
    return skipped_focus;
}

static size_t count_workload_elem_sizes(const GPtrArray *groups, const char *workload)
{
    size_t count = 0;
    for (size_t i = 0; i < groups->len; i++) {
        const struct series_group *group = groups->pdata[i];
        count += group->workload == workload;
    }
    return count;
}

static void collect_application_cases(struct application_ranking *applications,
                                      const GPtrArray *groups)
{
    for (size_t i = 0; i < groups->len; i++) {
        const struct series_group *group = groups->pdata[i];
        if (!group->is_application)
            continue;
        const struct series *skipped_focus = find_skipped_focus_series(group);
        if (skipped_focus) {
            g_ptr_array_add(applications->skipped_focus_series, (void *)skipped_focus);
            continue;
        }
        for (size_t j = 0; j < group->ranked_sizes->len; j++) {
            const struct application_case application_case = {
                .group = group,
                .n = series_group_get_ranked_size(group, j),
                .has_multiple_elem_sizes = count_workload_elem_sizes(groups, group->workload) > 1};
            g_array_append_val(applications->cases, application_case);
        }
    }
}

static bool is_series_in_earlier_case(const struct application_ranking *applications,
                                      size_t case_index, const struct series *series)
{
    for (size_t i = 0; i < case_index; i++) {
        if (series_group_find_matching_series(application_ranking_get_case(applications, i)->group,
                                              series))
            return true;
    }
    return false;
}

static void rank_series_by_mean_time(struct application_ranking *applications)
{
    for (size_t i = 0; i < applications->cases->len; i++) {
        const GPtrArray *series_list = application_ranking_get_case(applications, i)->group->series;
        const struct series *first = series_list->pdata[0];
        for (size_t j = 0; j < series_list->len; j++) {
            const struct series *series = series_list->pdata[j];
            applications->has_multiple_allocators |=
                series->key->allocator != first->key->allocator;
            if (!is_series_in_earlier_case(applications, i, series))
                ranking_add_series(
                    applications->overall, series,
                    application_ranking_compute_mean(applications, series, COST_TIME));
        }
    }
}

/*
 * Returns the primary allocator if an entry of `ranking` uses it, and otherwise the allocator of
 * the first entry. Returns NULL if `ranking` has no entries.
 */
static const char *select_ranking_allocator(const struct ranking *ranking)
{
    for (size_t i = 0; i < ranking->entries->len; i++) {
        const struct series *series = ranking_get_series(ranking, i);
        if (series->uses_primary_allocator)
            return series->key->allocator;
    }
    const struct series *fastest = ranking_get_best_series(ranking);
    return fastest ? fastest->key->allocator : nullptr;
}

struct application_ranking *application_ranking_new(const GPtrArray *groups)
{
    struct application_ranking *applications = g_new(struct application_ranking, 1);
    *applications = (struct application_ranking){
        .cases = g_array_new(false, false, sizeof(struct application_case)),
        .overall = ranking_new(COST_TIME),
        .skipped_focus_series = g_ptr_array_new()};
    collect_application_cases(applications, groups);
    rank_series_by_mean_time(applications);
    applications->allocator = select_ranking_allocator(applications->overall);
    return applications;
}

void application_ranking_free(struct application_ranking *applications)
{
    g_array_unref(applications->cases);
    ranking_free(applications->overall);
    g_ptr_array_unref(applications->skipped_focus_series);
    g_free(applications);
}

struct estimate application_case_get_cost(const struct application_case *application_case,
                                          const struct series *series, enum ranking_cost cost)
{
    const struct series *matching =
        series_group_find_matching_series(application_case->group, series);
    return get_metric_estimate(series_find_result(matching, application_case->n),
                               cost == COST_TIME ? METRIC_NS_PER_OP : METRIC_PEAK_HELD_BYTES);
}

struct estimate application_ranking_compute_mean(const struct application_ranking *applications,
                                                 const struct series *series,
                                                 enum ranking_cost cost)
{
    struct mean_accumulator mean = {};
    for (size_t i = 0; i < applications->cases->len; i++) {
        const struct application_case *application_case =
            application_ranking_get_case(applications, i);
        mean_accumulator_add_estimate(
            &mean, application_case_get_cost(application_case, series, cost), application_case);
    }
    return mean_accumulator_get_estimate(&mean);
}

struct application_ratio
application_ranking_compute_ratio(const struct application_ranking *applications,
                                  const struct series *numerator, const struct series *denominator,
                                  enum ranking_cost cost)
{
    struct value_range ratios = {}, outperformed_ratios = {};
    for (size_t i = 0; i < applications->cases->len; i++) {
        const struct application_case *application_case =
            application_ranking_get_case(applications, i);
        const struct estimate dividend =
            application_case_get_cost(application_case, numerator, cost);
        const struct estimate divisor =
            application_case_get_cost(application_case, denominator, cost);
        const double ratio = dividend.median / divisor.median;
        value_range_add_value(&ratios, ratio, application_case);
        if (!costs_are_tied(cost, divisor, dividend))
            value_range_add_value(&outperformed_ratios, ratio, application_case);
    }
    return (struct application_ratio){
        .mean = application_ranking_compute_mean(applications, numerator, cost).median /
                application_ranking_compute_mean(applications, denominator, cost).median,
        .range = ratios,
        .worst_case = outperformed_ratios.max_source,
        .worst_ratio = outperformed_ratios.max};
}

struct ranking *application_ranking_select_subjects(const struct application_ranking *applications,
                                                    const char *allocator, enum ranking_cost cost,
                                                    unsigned role_mask)
{
    struct ranking *ranking = ranking_new(cost);
    for (size_t i = 0; i < applications->overall->entries->len; i++) {
        const struct series *series = ranking_get_series(applications->overall, i);
        if (series->key->allocator == allocator && (role_mask & 1U << series->role))
            ranking_add_series(ranking, series,
                               application_ranking_compute_mean(applications, series, cost));
    }
    return ranking;
}

struct ranking *application_ranking_select_policies(const struct application_ranking *applications,
                                                    enum ranking_cost cost)
{
    g_autoptr(Ranking) all_configs = application_ranking_select_subjects(
        applications, applications->allocator, cost, SELECT_POLICIES);
    g_autoptr(Ranking) flat_configs = ranking_new(cost);
    for (size_t i = 0; i < all_configs->entries->len; i++) {
        const struct ranking_entry *entry = ranking_get_entry(all_configs, i);
        if (entry->series->is_flat && !entry->series->is_pooled)
            ranking_add_series(flat_configs, entry->series, entry->value);
    }
    if (flat_configs->entries->len >= 2)
        return g_steal_pointer(&flat_configs);
    return g_steal_pointer(&all_configs);
}

const struct series *
application_ranking_find_fastest_container(const struct application_ranking *applications,
                                           const char *allocator)
{
    g_autoptr(Ranking) containers =
        application_ranking_select_subjects(applications, allocator, COST_TIME, SELECT_CONTAINERS);
    return ranking_get_best_series(containers);
}

/* Returns a new ranking of the series of `ranking` by their cost in `application_case`. */
static struct ranking *rank_series_in_case(const struct application_case *application_case,
                                           const struct ranking *ranking)
{
    struct ranking *case_ranking = ranking_new(ranking->cost);
    for (size_t i = 0; i < ranking->entries->len; i++) {
        const struct series *series = ranking_get_series(ranking, i);
        ranking_add_series(case_ranking, series,
                           application_case_get_cost(application_case, series, ranking->cost));
    }
    return case_ranking;
}

GArray *application_ranking_find_outperformed_cases(const struct application_ranking *applications,
                                                    const struct ranking *ranking)
{
    GArray *outperformed_cases = g_array_new(false, false, sizeof(struct outperformed_case));
    const struct series *best = ranking_get_best_series(ranking);
    for (size_t i = 0; i < applications->cases->len; i++) {
        const struct application_case *application_case =
            application_ranking_get_case(applications, i);
        g_autoptr(Ranking) case_ranking = rank_series_in_case(application_case, ranking);
        const struct ranking_entry *lowest_cost_competitor = ranking_get_entry(case_ranking, 0);
        const struct estimate value =
            application_case_get_cost(application_case, best, ranking->cost);
        if (lowest_cost_competitor->series == best ||
            costs_are_tied(ranking->cost, lowest_cost_competitor->value, value))
            continue;
        const struct outperformed_case outperformed_case = {
            .application_case = application_case,
            .lowest_cost_competitor = lowest_cost_competitor->series,
            .ratio = value.median / lowest_cost_competitor->value.median,
            .has_overlapping_samples = value.low < lowest_cost_competitor->value.high};
        g_array_append_val(outperformed_cases, outperformed_case);
    }
    return outperformed_cases;
}
