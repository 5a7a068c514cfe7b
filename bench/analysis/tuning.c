#include "analysis/tuning.h"

#include "analysis/case_matrix.h"
#include "analysis/inline_capacity.h"
#include "analysis/pareto.h"
#include "util/intern.h"

#include <math.h>

/* Returns the result of the policy `spec` for the case of `key`, or NULL if there is none. */
static const struct case_result *find_policy_result(const struct run *run, struct case_key key,
                                                    const char *spec)
{
    key.subject = spec;
    if (!run->metadata.uses_default_resize_methods)
        return run_find_result(run, &key);
    key.resize_method = intern_string(run_get_default_resize_method(run, spec));
    const struct case_result *result = run_find_result(run, &key);
    if (result)
        return result;
    /* The trace of a call site that resized by copying overrides the policy's default. */
    key.resize_method = intern_string("copy");
    return run_find_result(run, &key);
}

/*
 * Returns a new array of struct tuning_candidate: the `frontier_policies` of `run`, followed by the
 * `current_specs` that are not among them.
 */
static GArray *list_tuning_candidates(const struct run *run)
{
    const struct tuning_metadata *tuning = &run->metadata.tuning;
    GArray *candidates = g_array_new(false, false, sizeof(struct tuning_candidate));
    for (size_t i = 0; i < tuning->frontier_policies->len; i++) {
        const char *spec = g_array_index(tuning->frontier_policies, struct tuned_policy, i).spec;
        const struct tuning_candidate candidate = {
            .spec = spec,
            .is_search_result = true,
            .is_current = string_set_has_member(tuning->current_specs, spec)};
        g_array_append_val(candidates, candidate);
    }
    for (size_t i = 0; i < tuning->current_specs->len; i++) {
        const struct tuning_candidate candidate = {.spec = tuning->current_specs->pdata[i],
                                                   .is_current = true};
        if (!metadata_find_tuned_policy(&run->metadata, candidate.spec))
            g_array_append_val(candidates, candidate);
    }
    return candidates;
}

static struct case_matrix build_policy_matrix(const struct run *run, const GArray *candidates)
{
    const struct case_matrix matrix = case_matrix_create(candidates->len);
    for (size_t i = 0; candidates->len && i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        if (result->key.subject != get_tuning_candidate(candidates, 0)->spec ||
            is_inline_capacity_case(run, result))
            continue;
        g_ptr_array_add(matrix.results, (void *)result);
        for (size_t j = 1; j < candidates->len; j++) {
            const char *spec = get_tuning_candidate(candidates, j)->spec;
            g_ptr_array_add(matrix.results, (void *)find_policy_result(run, result->key, spec));
        }
    }
    return matrix;
}

static int compare_by_unused_fraction_and_time(const void *a, const void *b)
{
    const struct tuning_candidate *first = a, *second = b;
    if (first->unused_fraction != second->unused_fraction)
        return first->unused_fraction < second->unused_fraction ? -1 : 1;
    return (first->time.median > second->time.median) - (first->time.median < second->time.median);
}

/*
 * Computes `time`, `unused_fraction` and `realloc_count` of each candidate of `recommendation`,
 * sorts the candidates, and fills `excluded_cases`.
 */
static void compute_candidate_costs_and_sort(struct tuning_recommendation *recommendation,
                                             const struct run *run)
{
    g_auto(CaseMatrix) matrix = build_policy_matrix(run, recommendation->candidates);
    const size_t case_count = case_matrix_get_case_count(&matrix);
    for (size_t i = 0; i < recommendation->candidates->len; i++) {
        struct tuning_candidate *candidate = get_tuning_candidate(recommendation->candidates, i);
        candidate->time = case_matrix_compute_mean(&matrix, i, METRIC_NS_PER_OP);
        for (size_t j = 0; j < case_count; j++) {
            const struct case_result *result = case_matrix_get_result(&matrix, j, i);
            candidate->unused_fraction =
                fmax(candidate->unused_fraction, case_result_get_unused_fraction(result));
            candidate->realloc_count += get_metric_median(result, METRIC_REALLOCS);
        }
    }
    for (size_t i = 0; i < case_count; i++) {
        if (!case_matrix_is_case_timed(&matrix, i))
            g_ptr_array_add(recommendation->excluded_cases,
                            (void *)case_matrix_get_result(&matrix, i, 0));
    }
    g_array_sort(recommendation->candidates, compare_by_unused_fraction_and_time);
}

/*
 * Returns a new array of pointers to the search results in `candidates` that have a time, in the
 * same order.
 */
static GPtrArray *select_timed_search_results(const GArray *candidates)
{
    GPtrArray *selected = g_ptr_array_new();
    for (size_t i = 0; i < candidates->len; i++) {
        struct tuning_candidate *candidate = get_tuning_candidate(candidates, i);
        if (candidate->is_search_result && isfinite(candidate->time.median))
            g_ptr_array_add(selected, candidate);
    }
    return selected;
}

static void mark_frontier_candidates(const GPtrArray *search_results)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(struct pareto_point));
    for (size_t i = 0; i < search_results->len; i++) {
        const struct tuning_candidate *candidate = search_results->pdata[i];
        const struct pareto_point point = {
            .x = candidate->unused_fraction, .y = candidate->time.median, .source = candidate};
        g_array_append_val(points, point);
    }
    g_autoptr(GArray) frontier = compute_pareto_frontier(points, MIN_EFFECT_RATIO);
    for (size_t i = 0; i < frontier->len; i++) {
        const struct pareto_point *point = &g_array_index(frontier, struct pareto_point, i);
        ((struct tuning_candidate *)point->source)->is_on_frontier = true;
    }
}

/*
 * Returns `candidate` and the case of `run` in which its time ratio to an element of `competitors`
 * is highest. `competitors` is an array of pointers to struct tuning_candidate. `candidate` may be
 * NULL.
 */
static struct recommended_candidate
evaluate_candidate_worst_case(const struct run *run, const struct tuning_candidate *candidate,
                              const GPtrArray *competitors)
{
    struct value_range slowdown_ratios = {};
    for (size_t i = 0; candidate && i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        if (result->key.subject != candidate->spec)
            continue;
        const struct estimate time = get_metric_estimate(result, METRIC_NS_PER_OP);
        for (size_t j = 0; j < competitors->len; j++) {
            const struct tuning_candidate *competitor = competitors->pdata[j];
            const struct case_result *other =
                find_policy_result(run, result->key, competitor->spec);
            const struct estimate other_time = get_metric_estimate(other, METRIC_NS_PER_OP);
            if (!estimates_are_tied(other_time, time))
                value_range_add_value(&slowdown_ratios, time.median / other_time.median, other);
        }
    }
    return (struct recommended_candidate){.candidate = candidate,
                                          .worst_case = slowdown_ratios.max_source,
                                          .worst_time_ratio = slowdown_ratios.max};
}

/*
 * Sets `fastest` and `lowest_memory` of `recommendation`, and marks the elements of
 * `search_results` that are tied with those candidates.
 */
static void select_min_time_and_memory_candidates(struct tuning_recommendation *recommendation,
                                                  const struct run *run,
                                                  const GPtrArray *search_results)
{
    struct value_range times = {};
    for (size_t i = 0; i < search_results->len; i++) {
        const struct tuning_candidate *candidate = search_results->pdata[i];
        value_range_add_value(&times, candidate->time.median, candidate);
    }
    const struct tuning_candidate *fastest = times.min_source;
    const struct tuning_candidate *lowest_memory = search_results->pdata[0];
    for (size_t i = 0; i < search_results->len; i++) {
        struct tuning_candidate *candidate = search_results->pdata[i];
        candidate->is_tied_with_fastest =
            candidate != fastest && estimates_are_tied(fastest->time, candidate->time);
        candidate->is_tied_with_lowest_memory =
            candidate != lowest_memory &&
            candidate->unused_fraction == lowest_memory->unused_fraction;
    }
    recommendation->fastest = evaluate_candidate_worst_case(run, fastest, search_results);
    recommendation->lowest_memory = lowest_memory;
}

static const struct tuning_candidate *find_faster_candidate(const GPtrArray *search_results,
                                                            const struct tuning_candidate *current)
{
    struct value_range times = {};
    for (size_t i = 0; i < search_results->len; i++) {
        const struct tuning_candidate *candidate = search_results->pdata[i];
        if (candidate->unused_fraction <= current->unused_fraction &&
            !estimates_are_tied(candidate->time, current->time))
            value_range_add_value(&times, candidate->time.median, candidate);
    }
    return times.min_source;
}

static const struct tuning_candidate *
find_lower_memory_candidate(const GPtrArray *search_results, const struct tuning_candidate *current)
{
    for (size_t i = 0; i < search_results->len; i++) {
        const struct tuning_candidate *candidate = search_results->pdata[i];
        if (candidate->unused_fraction * MIN_EFFECT_RATIO < current->unused_fraction &&
            candidate->time.median < current->time.median * MIN_EFFECT_RATIO)
            return candidate;
    }
    return nullptr;
}

/*
 * Sets `current_resize_method` and `search_resize_method` of `alternatives` from the first case of
 * `run` in which `alternatives->current` and `search_result` used different resize methods.
 */
static void set_different_resize_methods(struct tuning_alternatives *alternatives,
                                         const struct run *run,
                                         const struct tuning_candidate *search_result)
{
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        if (result->key.subject != alternatives->current->spec ||
            is_inline_capacity_case(run, result))
            continue;
        const struct case_result *other = find_policy_result(run, result->key, search_result->spec);
        if (other && other->key.resize_method != result->key.resize_method) {
            alternatives->current_resize_method = result->key.resize_method;
            alternatives->search_resize_method = other->key.resize_method;
            return;
        }
    }
}

static struct tuning_alternatives find_alternative_policies(const struct run *run,
                                                            const GPtrArray *search_results,
                                                            const struct tuning_candidate *current)
{
    g_autoptr(GPtrArray) competitors = g_ptr_array_new();
    g_ptr_array_add(competitors, (void *)current);
    struct tuning_alternatives alternatives = {
        .current = current,
        .faster = evaluate_candidate_worst_case(run, find_faster_candidate(search_results, current),
                                                competitors),
        .lower_memory = evaluate_candidate_worst_case(
            run, find_lower_memory_candidate(search_results, current), competitors)};

    set_different_resize_methods(&alternatives, run, search_results->pdata[0]);
    return alternatives;
}

struct tuning_recommendation recommend_tuned_policies(const struct run *run)
{
    struct tuning_recommendation recommendation = {
        .candidates = list_tuning_candidates(run),
        .excluded_cases = g_ptr_array_new(),
        .alternatives = g_array_new(false, false, sizeof(struct tuning_alternatives))};
    compute_candidate_costs_and_sort(&recommendation, run);
    g_autoptr(GPtrArray) search_results = select_timed_search_results(recommendation.candidates);
    if (!search_results->len)
        return recommendation;

    recommendation.has_frontier = true;
    mark_frontier_candidates(search_results);
    select_min_time_and_memory_candidates(&recommendation, run, search_results);
    for (size_t i = 0; i < recommendation.candidates->len; i++) {
        const struct tuning_candidate *candidate =
            get_tuning_candidate(recommendation.candidates, i);
        if (!candidate->is_current)
            continue;
        const struct tuning_alternatives alternatives =
            find_alternative_policies(run, search_results, candidate);
        g_array_append_val(recommendation.alternatives, alternatives);
    }
    return recommendation;
}

void tuning_recommendation_clear(struct tuning_recommendation *recommendation)
{
    g_clear_pointer(&recommendation->candidates, g_array_unref);
    g_clear_pointer(&recommendation->excluded_cases, g_ptr_array_unref);
    g_clear_pointer(&recommendation->alternatives, g_array_unref);
}
