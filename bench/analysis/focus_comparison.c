#include "analysis/focus_comparison.h"

#include <math.h>

/*
 * The minimum n for a comparison with a reference. At a smaller n, the initial allocations dominate
 * the time of the workload loop.
 */
constexpr size_t MIN_REFERENCE_SIZE = 1000;

static bool has_non_reference_container(const struct run *run)
{
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        if (run_get_subject_role(run, case_key_get_subject(&result->key)) == ROLE_LIBRARY)
            return true;
    }
    return false;
}

static GPtrArray *find_competitor_series(const struct series_group *group,
                                         const struct series *focus, bool includes_policies)
{
    GPtrArray *competitors = g_ptr_array_new();
    for (size_t i = 0; i < group->series->len; i++) {
        struct series *series = group->series->pdata[i];
        if (series->is_focus || series->key->allocator != focus->key->allocator)
            continue;
        if (series->is_container || includes_policies)
            g_ptr_array_add(competitors, series);
    }
    return competitors;
}

static void focus_comparison_clear(void *data)
{
    const struct focus_comparison *comparison = data;
    g_ptr_array_unref(comparison->competitors);
}

GArray *focus_comparisons_new(const struct run *run, const GPtrArray *groups)
{
    GArray *comparisons = g_array_new(false, false, sizeof(struct focus_comparison));
    g_array_set_clear_func(comparisons, focus_comparison_clear);
    const bool includes_policies =
        run->metadata.focus.is_container || !has_non_reference_container(run);
    for (size_t i = 0; i < groups->len; i++) {
        const struct series_group *group = groups->pdata[i];
        for (size_t j = 0; j < group->series->len; j++) {
            const struct series *series = group->series->pdata[j];
            if (!series->is_focus)
                continue;
            const struct focus_comparison comparison = {
                .group = group,
                .focus = series,
                .competitors = find_competitor_series(group, series, includes_policies)};
            g_array_append_val(comparisons, comparison);
        }
    }
    return comparisons;
}

GPtrArray *select_focus_competitors(const struct focus_comparison *comparison,
                                    enum metric_id metric)
{
    const bool is_time = metric_descriptors[metric].unit == UNIT_NS;
    GPtrArray *selected = g_ptr_array_new();
    for (size_t i = 0; i < comparison->competitors->len; i++) {
        struct series *competitor = comparison->competitors->pdata[i];
        if (competitor->role == ROLE_REFERENCE && !is_time)
            continue;
        if (series_compute_ratio(competitor, comparison->focus, metric, 0, NO_SIZE).sizes.count)
            g_ptr_array_add(selected, competitor);
    }
    return selected;
}

/*
 * Returns the competitor in `comparison` with the lowest `metric` at size `n`, or NULL if none has
 * a value. Ignores competitors with ROLE_REFERENCE.
 */
static const struct series *find_lowest_cost_competitor(const struct focus_comparison *comparison,
                                                        enum metric_id metric, size_t n)
{
    struct value_range values = {};
    for (size_t i = 0; i < comparison->competitors->len; i++) {
        const struct series *competitor = comparison->competitors->pdata[i];
        if (competitor->role != ROLE_REFERENCE)
            value_range_add_value(&values, series_get_median(competitor, n, metric), competitor);
    }
    return values.min_source;
}

GArray *find_outperformed_sizes(const struct focus_comparison *comparison, enum metric_id metric)
{
    GArray *outperformed_sizes = g_array_new(false, false, sizeof(struct outperformed_size));
    const struct series *focus = comparison->focus;
    for (size_t i = 0; i < focus->results->len; i++) {
        const size_t n = series_get_result(focus, i)->key.n;
        const struct series *lowest_cost_competitor =
            find_lowest_cost_competitor(comparison, metric, n);
        const struct outperformed_size outperformed_size = {
            .n = n,
            .lowest_cost_competitor = lowest_cost_competitor,
            .ratio = series_compute_ratio(focus, lowest_cost_competitor, metric, n, n).mean};
        if (outperformed_size.ratio > MIN_EFFECT_RATIO)
            g_array_append_val(outperformed_sizes, outperformed_size);
    }
    return outperformed_sizes;
}

static struct series_ratio compute_series_time_ratio(const struct series *numerator,
                                                     const struct series *denominator)
{
    return series_compute_ratio(numerator, denominator, METRIC_NS_PER_OP, 0, NO_SIZE);
}

/*
 * Returns a new ranking of the competitors in `comparison` by their mean time relative to the
 * --focus subject.
 */
static struct ranking *rank_competitors_by_time(const struct focus_comparison *comparison)
{
    const GPtrArray *competitors = comparison->competitors;
    size_t max_size_count = 0;
    for (size_t i = 0; i < competitors->len; i++) {
        const struct series *competitor = competitors->pdata[i];
        const size_t size_count =
            compute_series_time_ratio(competitor, comparison->focus).sizes.count;
        if (competitor->role != ROLE_REFERENCE)
            max_size_count = MAX(max_size_count, size_count);
    }
    struct ranking *ranking = ranking_new(COST_TIME);
    for (size_t i = 0; i < competitors->len; i++) {
        const struct series *competitor = competitors->pdata[i];
        if (competitor->role == ROLE_REFERENCE)
            continue;
        const struct series_ratio ratio = compute_series_time_ratio(competitor, comparison->focus);
        ranking_add_exact_value(ranking, competitor,
                                ratio.sizes.count == max_size_count ? ratio.mean : NAN);
    }
    return ranking;
}

struct focus_speedup compute_focus_speedup(const struct focus_comparison *comparison,
                                           GPtrArray *excluded_series)
{
    g_autoptr(Ranking) ranking = rank_competitors_by_time(comparison);
    g_ptr_array_extend(excluded_series, ranking->excluded_series, nullptr, nullptr);
    const struct series *focus = comparison->focus, *competitor = ranking_get_best_series(ranking);
    const struct series_ratio time = compute_series_time_ratio(competitor, focus);
    const struct series_ratio heap =
        series_compute_ratio(focus, competitor, METRIC_PEAK_HELD_BYTES, 0, NO_SIZE);
    return (struct focus_speedup){.focus = focus,
                                  .competitor = competitor,
                                  .mean = time.mean,
                                  .min = time.min,
                                  .max = time.max,
                                  .heap_ratio =
                                      heap.sizes.count == time.sizes.count ? heap.mean : NAN,
                                  .sizes = time.sizes};
}

/* Returns the fastest competitor of `focus` over all workloads of `applications`, or NULL. */
static const struct series *
find_fastest_overall_competitor(const struct application_ranking *applications,
                                const struct series *focus)
{
    const char *allocator = focus->key->allocator;
    unsigned role_mask = SELECT_CONTAINERS;
    if (focus->is_container || !application_ranking_find_fastest_container(applications, allocator))
        role_mask |= SELECT_POLICIES;
    g_autoptr(Ranking) ranking =
        application_ranking_select_subjects(applications, allocator, COST_TIME, role_mask);
    for (size_t i = 0; i < ranking->entries->len; i++) {
        const struct series *series = ranking_get_series(ranking, i);
        if (!series->is_focus)
            return series;
    }
    return nullptr;
}

GArray *compute_overall_speedups(const struct application_ranking *applications)
{
    GArray *speedups = g_array_new(false, false, sizeof(struct focus_speedup));
    g_autoptr(GHashTable) compared_allocators = g_hash_table_new(nullptr, nullptr);
    for (size_t i = 0; i < applications->overall->entries->len; i++) {
        const struct series *focus = ranking_get_series(applications->overall, i);
        if (!focus->is_focus)
            continue;
        const bool is_fastest_config =
            g_hash_table_add(compared_allocators, (void *)focus->key->allocator);
        if (!is_fastest_config && !focus->is_primary_config)
            continue;
        const struct series *competitor = find_fastest_overall_competitor(applications, focus);
        if (!competitor)
            continue;
        const struct application_ratio time =
            application_ranking_compute_ratio(applications, competitor, focus, COST_TIME);
        const struct focus_speedup speedup = {
            .focus = focus,
            .competitor = competitor,
            .mean = time.mean,
            .min = time.range.min,
            .max = time.range.max,
            .heap_ratio =
                application_ranking_compute_ratio(applications, focus, competitor, COST_PEAK_HEAP)
                    .mean};
        g_array_append_val(speedups, speedup);
    }
    return speedups;
}

GArray *compare_policies_with_references(const struct series_group *group)
{
    GArray *comparisons = g_array_new(false, false, sizeof(struct reference_comparison));
    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *reference = group->series->pdata[i];
        if (reference->role != ROLE_REFERENCE || !reference->uses_primary_allocator)
            continue;
        const struct subject_metadata *metadata =
            metadata_get_subject(&reference->run->metadata, case_key_get_subject(reference->key));
        if (!metadata->model_policy)
            continue;
        const struct series *policy = series_group_find_series(group, metadata->model_policy,
                                                               "flat", reference->key->allocator);
        const struct reference_comparison comparison = {
            .policy = policy,
            .reference = reference,
            .time_ratio = series_compute_ratio(policy, reference, METRIC_NS_PER_OP,
                                               MIN_REFERENCE_SIZE, NO_SIZE)};
        if (comparison.time_ratio.sizes.count)
            g_array_append_val(comparisons, comparison);
    }
    return comparisons;
}
