#include "analysis/run_comparison.h"

#include "analysis/paired_test.h"

#include <math.h>
#include <string.h>

/* A spreadsheet that rewrites measurements.csv preserves only 15 significant digits. */
constexpr double COUNTER_RELATIVE_TOLERANCE = 1e-14;

static const struct {
    enum run_property property;
    bool describes_machine; /* False for a property of the build. */
} compared_properties[] = {
    {PROPERTY_CPU, true},       {PROPERTY_CORES, true},      {PROPERTY_KERNEL, true},
    {PROPERTY_LIBC, true},      {PROPERTY_HUGE_PAGES, true}, {PROPERTY_GLIBC_TUNABLES, true},
    {PROPERTY_COMPILER, false}, {PROPERTY_FLAGS, false},
};

struct estimate compute_unpaired_ratio(const struct case_result *a, const struct case_result *b,
                                       enum metric_id metric)
{
    const struct estimate numerator = get_metric_estimate(b, metric);
    const struct estimate denominator = get_metric_estimate(a, metric);
    return (struct estimate){.median = numerator.median / denominator.median,
                             .low = numerator.low / denominator.high,
                             .high = numerator.high / denominator.low};
}

/*
 * Adds a ratio to `mean`: the warm time for `result->key` in run `b`, divided by the warm time of
 * `result`, which belongs to run A. Does nothing if either time is missing.
 */
static void add_time_ratio_to_mean(struct geometric_mean *mean, const struct case_result *result,
                                   const struct run *b)
{
    const double ratio =
        compute_unpaired_ratio(result, run_find_result(b, &result->key), METRIC_NS_PER_OP).median;
    if (isfinite(ratio) && ratio > 0)
        geometric_mean_add_value(mean, ratio, result);
}

double compute_group_time_ratio(const struct series_group *group, const struct run *b)
{
    struct geometric_mean mean = {};
    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *series = group->series->pdata[i];
        for (size_t j = 0; j < series->results->len; j++)
            add_time_ratio_to_mean(&mean, series_get_result(series, j), b);
    }
    return geometric_mean_get_value(&mean);
}

static bool is_builtin_container(const struct run *run, struct subject_id subject)
{
    const struct subject_metadata *metadata = metadata_get_subject(&run->metadata, subject);
    return metadata->role == ROLE_LIBRARY && !metadata->build_flags;
}

static void compare_run_times(struct run_comparison *comparison, const struct run *a,
                              const struct run *b)
{
    struct geometric_mean all_ratios = {}, control_ratios = {}, other_ratios = {};
    for (size_t i = 0; i < a->results->len; i++) {
        const struct case_result *result = a->results->pdata[i];
        const bool is_control = is_builtin_container(a, case_key_get_subject(&result->key));
        add_time_ratio_to_mean(&all_ratios, result, b);
        add_time_ratio_to_mean(is_control ? &control_ratios : &other_ratios, result, b);
    }
    comparison->mean_time_ratio = geometric_mean_get_value(&all_ratios);
    comparison->time_ratios = all_ratios.range;

    const double control_ratio = geometric_mean_get_value(&control_ratios);
    comparison->drift = (struct time_drift){
        .is_significant = fmax(control_ratio, 1 / control_ratio) >= EQUIVALENCE_MARGIN,
        .control_case_count = control_ratios.count,
        .control_ratio = control_ratio,
        .adjusted_ratio = geometric_mean_get_value(&other_ratios) / control_ratio};
}

static bool both_results_have_counters(const struct case_result *a, const struct case_result *b)
{
    return case_result_find_metric(a, METRIC_REALLOCS) &&
           case_result_find_metric(b, METRIC_REALLOCS);
}

/*
 * Returns whether a counter that both `a` and `b` have differs beyond COUNTER_RELATIVE_TOLERANCE.
 */
static bool has_different_counter(const struct case_result *a, const struct case_result *b)
{
    for (size_t i = 0; i < a->metrics->len; i++) {
        const struct metric_samples *metric = &g_array_index(a->metrics, struct metric_samples, i);
        const struct metric_samples *other =
            case_result_find_side_metric(b, metric->side, metric->id);
        if (!other || !metric->is_exact)
            continue;
        const double value = (double)metric->exact_value;
        if (fabs(value - (double)other->exact_value) > COUNTER_RELATIVE_TOLERANCE * value)
            return true;
    }
    return false;
}

static enum counter_match compare_case_counters(const struct case_result *a,
                                                const struct case_result *b)
{
    if (!a)
        return COUNTERS_ONLY_IN_B;
    if (!b)
        return COUNTERS_ONLY_IN_A;
    if (has_different_counter(a, b))
        return COUNTERS_DIFFERENT;
    if (both_results_have_counters(a, b))
        return COUNTERS_SAME;
    return case_key_get_subject(&a->key).is_container ? COUNTERS_NOT_APPLICABLE : COUNTERS_MISSING;
}

static void add_matched_case(struct run_comparison *comparison, const struct case_result *a,
                             const struct case_result *b)
{
    const struct matched_case match = {.a = a, .b = b, .counters = compare_case_counters(a, b)};
    g_array_append_val(comparison->cases, match);
    comparison->shared_count += a && b;
    comparison->only_in_a_count += match.counters == COUNTERS_ONLY_IN_A;
    comparison->only_in_b_count += match.counters == COUNTERS_ONLY_IN_B;
    comparison->counted_count += both_results_have_counters(a, b);
    comparison->changed_count += match.counters == COUNTERS_DIFFERENT;
}

static void match_cases_by_key(struct run_comparison *comparison, const struct run *a,
                               const struct run *b)
{
    for (size_t i = 0; i < a->results->len; i++) {
        const struct case_result *result = a->results->pdata[i];
        add_matched_case(comparison, result, run_find_result(b, &result->key));
    }
    for (size_t i = 0; i < b->results->len; i++) {
        const struct case_result *result = b->results->pdata[i];
        if (!run_find_result(a, &result->key))
            add_matched_case(comparison, nullptr, result);
    }
}

static bool is_property_different(const struct run *a, const struct run *b,
                                  enum run_property property)
{
    return strcmp(a->metadata.properties[property], b->metadata.properties[property]) != 0;
}

static void compare_run_properties(struct run_comparison *comparison, const struct run *a,
                                   const struct run *b)
{
    comparison->machine = *a->metadata.properties[PROPERTY_CPU] ? MACHINE_SAME : MACHINE_UNKNOWN;
    for (size_t i = 0; i < G_N_ELEMENTS(compared_properties); i++) {
        const enum run_property property = compared_properties[i].property;
        if (!is_property_different(a, b, property))
            continue;
        comparison->different_properties[comparison->different_property_count++] = property;
        if (compared_properties[i].describes_machine)
            comparison->machine = MACHINE_DIFFERENT;
    }
    comparison->is_warm_heap_different =
        run_has_times(a) && run_has_times(b) && is_property_different(a, b, PROPERTY_WARM_HEAP);
}

struct run_comparison compare_runs(const struct run *a, const struct run *b)
{
    struct run_comparison comparison = {.cases =
                                            g_array_new(false, false, sizeof(struct matched_case))};
    match_cases_by_key(&comparison, a, b);
    compare_run_times(&comparison, a, b);
    compare_run_properties(&comparison, a, b);
    return comparison;
}

void run_comparison_clear(struct run_comparison *comparison)
{
    g_clear_pointer(&comparison->cases, g_array_unref);
}
