#include "analysis/comparison_summary.h"

#include <math.h>

/* Returns the bytes of capacity that `side` released after its peak in `result`, or NaN. */
static double compute_released_bytes(const struct case_result *result, enum side side)
{
    return get_side_median(result, side, METRIC_PEAK_BYTES) -
           get_final_capacity_bytes(result, side);
}

static const struct case_result *find_case_without_shrink(const GPtrArray *cases, enum side side)
{
    const enum side opposite_side = get_opposite_side(side);
    struct value_range excess_range = {};
    for (size_t i = 0; i < cases->len; i++) {
        const struct case_comparison *compared_case = cases->pdata[i];
        const struct case_result *result = compared_case->result;
        const double excess_bytes = get_final_capacity_bytes(result, side) -
                                    get_final_capacity_bytes(result, opposite_side);
        if (compute_released_bytes(result, side) == 0 &&
            compute_released_bytes(result, opposite_side) > 0 && excess_bytes > 0)
            value_range_add_value(&excess_range, excess_bytes, result);
    }
    return excess_range.max_source;
}

/* Summarizes the time ratios of `cases`. The result takes ownership of `cases`. */
static struct case_set_summary summarize_case_time_ratios(GPtrArray *cases)
{
    struct case_set_summary summary = {.cases = cases};
    struct geometric_mean ratios = {};
    for (size_t i = 0; i < cases->len; i++) {
        const struct case_comparison *compared_case = cases->pdata[i];
        geometric_mean_add_value(&ratios, compared_case->time.ratio.median, compared_case);
        summary.inconclusive_count += compared_case->time.verdict == VERDICT_INCONCLUSIVE;
    }
    summary.time_ratio = geometric_mean_get_value(&ratios);
    summary.worst = ratios.range.max_source;
    if (ratios.range.min_source != summary.worst && ratios.range.min < 1 / MIN_EFFECT_RATIO)
        summary.best = ratios.range.min_source;
    return summary;
}

static double compute_mean_peak_memory_ratio(const struct run *run, const GPtrArray *cases)
{
    const enum metric_id metric =
        run_compares_container(run) ? METRIC_PEAK_HELD_BYTES : METRIC_PEAK_BYTES;
    struct geometric_mean ratios = {};
    for (size_t i = 0; i < cases->len; i++) {
        const struct case_comparison *compared_case = cases->pdata[i];
        const struct case_result *result = compared_case->result;
        geometric_mean_add_value(&ratios,
                                 get_side_median(result, SIDE_HEAD, metric) /
                                     get_side_median(result, SIDE_BASE, metric),
                                 result);
    }
    const double mean = geometric_mean_get_value(&ratios);
    return isfinite(mean) && mean > 0 ? mean : NAN;
}

static GPtrArray *find_time_ratio_counterexamples(const struct case_set_summary *summary)
{
    GPtrArray *counterexamples = g_ptr_array_new();
    for (size_t i = 0; i < summary->cases->len; i++) {
        struct case_comparison *compared_case = summary->cases->pdata[i];
        const struct estimate ratio = compared_case->time.ratio;
        const bool opposes_mean = summary->time_ratio < 1 ? ratio.low > 1 : ratio.high < 1;
        if (opposes_mean && compared_case->time.verdict != VERDICT_SAME)
            g_ptr_array_add(counterexamples, compared_case);
    }
    return counterexamples;
}

struct comparison_summary summarize_comparison(const struct subject_comparison *comparison)
{
    const struct run *run = comparison->run;
    struct comparison_summary summary = {
        .case_without_shrink = {
            [SIDE_HEAD] = find_case_without_shrink(comparison->cases, SIDE_HEAD),
            [SIDE_BASE] = find_case_without_shrink(comparison->cases, SIDE_BASE)}};
    GPtrArray *application_cases = g_ptr_array_new(), *other_cases = g_ptr_array_new();
    for (size_t i = 0; i < comparison->cases->len; i++) {
        struct case_comparison *compared_case = comparison->cases->pdata[i];
        const bool is_application =
            run_is_application_workload(run, compared_case->result->key.workload);
        if (isfinite(compared_case->time.ratio.median)) {
            g_ptr_array_add(is_application ? application_cases : other_cases, compared_case);
        } else {
            summary.untimed_count++;
            summary.untimed_application_count += is_application;
        }
    }
    const bool has_application = application_cases->len > 0;
    summary.is_primary_application = has_application;
    summary.primary = summarize_case_time_ratios(has_application ? application_cases : other_cases);
    summary.secondary =
        summarize_case_time_ratios(has_application ? other_cases : application_cases);
    summary.memory_ratio = compute_mean_peak_memory_ratio(run, summary.primary.cases);
    summary.counterexamples = find_time_ratio_counterexamples(&summary.primary);
    return summary;
}

void comparison_summary_clear(struct comparison_summary *summary)
{
    g_clear_pointer(&summary->primary.cases, g_ptr_array_unref);
    g_clear_pointer(&summary->secondary.cases, g_ptr_array_unref);
    g_clear_pointer(&summary->counterexamples, g_ptr_array_unref);
}
