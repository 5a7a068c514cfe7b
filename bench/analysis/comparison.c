#include "analysis/comparison.h"

/*
 * Compares the head and base samples of `result`. The caller frees the returned comparison with
 * g_free().
 */
static struct case_comparison *compare_subjects_in_case(const struct run *run,
                                                        const struct case_result *result)
{
    const struct pair_design design = run->metadata.pair_design;
    const struct paired_test time = evaluate_pairs(result, design);
    struct case_comparison *compared_case = g_new(struct case_comparison, 1);
    *compared_case = (struct case_comparison){
        .result = result,
        .time = time,
        .times = compute_paired_times(result, &time),
        .saved_ns_per_op = compute_paired_saving(result, METRIC_NS_PER_OP, design).median,
        .retained_bytes = {[SIDE_HEAD] = get_retained_bytes(run, result, SIDE_HEAD),
                           [SIDE_BASE] = get_retained_bytes(run, result, SIDE_BASE)},
        .saving = predict_program_saving(run, result)};
    return compared_case;
}

/*
 * Returns the resize method of the policy of `side` in `group`, or NULL for a container. The trace
 * of a call site can override the policy's default.
 */
static const char *find_side_resize_method(const struct run *run, const struct series_group *group,
                                           enum side side)
{
    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *series = group->series->pdata[i];
        if (!series->is_container && case_key_matches_side(run, series->key, side))
            return series->key->resize_method;
    }
    return nullptr;
}

static void set_different_resize_methods(struct subject_comparison *comparison)
{
    if (!comparison->run->metadata.uses_default_resize_methods)
        return;
    for (size_t i = 0; i < comparison->groups->len; i++) {
        const struct series_group *group = comparison->groups->pdata[i];
        const char *base_method = find_side_resize_method(comparison->run, group, SIDE_BASE);
        const char *head_method = find_side_resize_method(comparison->run, group, SIDE_HEAD);
        if (base_method && head_method && base_method != head_method) {
            comparison->different_resize_methods[SIDE_BASE] = base_method;
            comparison->different_resize_methods[SIDE_HEAD] = head_method;
            return;
        }
    }
}

struct subject_comparison compare_subjects(const struct run *run)
{
    struct subject_comparison comparison = {.run = run,
                                            .cases = g_ptr_array_new_with_free_func(g_free),
                                            .groups = series_groups_new(run)};
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        if (!case_key_matches_side(run, &result->key, SIDE_HEAD))
            continue;
        struct case_comparison *compared_case = compare_subjects_in_case(run, result);
        g_ptr_array_add(comparison.cases, compared_case);
        verdict_counts_add_test(&comparison.time_verdicts, &compared_case->time);
        comparison.mismatched_base_count += compared_case->saving.is_base_mismatched;
    }
    set_different_resize_methods(&comparison);
    return comparison;
}

void subject_comparison_clear(struct subject_comparison *comparison)
{
    g_clear_pointer(&comparison->cases, g_ptr_array_unref);
    g_clear_pointer(&comparison->groups, g_ptr_array_unref);
}
