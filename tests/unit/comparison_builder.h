/* Constructs runs of `growbench compare`, in which A is the policy "a" and B is the policy "b". */
#ifndef COMPARISON_BUILDER_H
#define COMPARISON_BUILDER_H

#include "run_builder.h"

static inline struct run *create_comparison_run(void)
{
    struct run *run = create_run(RUN_KIND_COMPARE);
    run->metadata.comparison.subjects[0] = (struct subject_id){.name = intern_string("a")};
    run->metadata.comparison.subjects[1] = (struct subject_id){.name = intern_string("b")};
    mark_application_workload(run, intern_string("tree"));
    mark_application_workload(run, intern_string("index"));
    return run;
}

/*
 * Adds to `run` a case result for subject B, `workload` and `n`, with two blocks of time pairs,
 * whose ratio B / A is `time_ratio`. Adds no times if `time_ratio` is 0.
 */
static inline struct case_result *add_comparison_case_result(struct run *run, const char *workload,
                                                             size_t n, double time_ratio)
{
    struct case_result *result = add_case_result(run, make_policy_key("b", workload, n));
    add_time_pairs(result, time_ratio > 0 ? 2 : 0, 100, 100 * time_ratio);
    return result;
}

static inline void set_counter_pair(struct case_result *result, enum metric_id metric,
                                    u128 base_value, u128 head_value)
{
    set_model_counter(result, SIDE_BASE, metric, base_value);
    set_model_counter(result, SIDE_HEAD, metric, head_value);
}

#endif
