#include "analysis/gate.h"

#include <float.h>
#include <math.h>

static bool has_side_metric(const struct case_result *result, enum side side, enum metric_id metric)
{
    return case_result_find_side_metric(result, side, metric) != nullptr;
}

static bool has_side_counters(const struct case_result *result, enum side side)
{
    return has_side_metric(result, side, METRIC_OPS);
}

bool is_counter_changed(const struct case_result *result, enum metric_id metric)
{
    const struct metric_samples *base = case_result_find_side_metric(result, SIDE_BASE, metric);
    const struct metric_samples *head = case_result_find_metric(result, metric);
    if (!metric_is_counter(&metric_descriptors[metric]) || !base)
        return false;
    return !head || head->exact_value != base->exact_value;
}

static struct check_result make_check_result(const struct case_result *result, enum layer layer,
                                             enum check_outcome outcome, enum check_cause cause)
{
    return (struct check_result){
        .outcome = outcome, .cause = cause, .layer = layer, .result = result, .ratio = NAN};
}

static struct check_result evaluate_counter_check(const struct case_result *result,
                                                  bool is_base_compiled)
{
    if (!has_side_counters(result, SIDE_BASE))
        return make_check_result(result, LAYER_COUNTERS, OUTCOME_NEW, CAUSE_NOT_IN_BASELINE);
    if (!has_side_counters(result, SIDE_HEAD))
        return make_check_result(result, LAYER_COUNTERS, OUTCOME_FAILED, CAUSE_NOT_IN_HEAD);

    bool has_improvement = false, has_regression = false;
    bool lacks_heap = is_base_compiled && !has_side_metric(result, SIDE_HEAD, METRIC_HEAP_BYTES);
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        if (!is_counter_changed(result, metric))
            continue;
        const struct metric_descriptor *descriptor = &metric_descriptors[metric];
        const struct metric_samples *base = case_result_find_side_metric(result, SIDE_BASE, metric);
        const struct metric_samples *head = case_result_find_metric(result, metric);
        if (!head && descriptor->source == SOURCE_HEAP)
            lacks_heap = true;
        else if (head && descriptor->direction == BETTER_LOWER &&
                 head->exact_value < base->exact_value)
            has_improvement = true;
        else
            has_regression = true;
    }
    /*
     * A baseline file must be updated after any counter change, so `has_improvement` fails the
     * check unless `is_base_compiled` is set: a compiled base has no baseline file.
     */
    if (has_regression || (has_improvement && !is_base_compiled))
        return make_check_result(result, LAYER_COUNTERS, OUTCOME_FAILED, CAUSE_COUNTERS);
    if (lacks_heap)
        return make_check_result(result, LAYER_COUNTERS, OUTCOME_UNMEASURED,
                                 CAUSE_HEAP_NOT_OBSERVED);
    return make_check_result(result, LAYER_COUNTERS,
                             has_improvement ? OUTCOME_IMPROVED : OUTCOME_PASSED, CAUSE_COUNTERS);
}

static struct check_result evaluate_instruction_count_check(const struct case_result *result)
{
    struct check_result check =
        make_check_result(result, LAYER_INSTRUCTIONS, OUTCOME_PASSED, CAUSE_INSTRUCTIONS);
    check.ratio = get_metric_median(result, METRIC_INSTRUCTIONS) /
                  get_side_median(result, SIDE_BASE, METRIC_INSTRUCTIONS);
    if (isnan(check.ratio) || check.ratio > MAX_INSTRUCTION_RATIO)
        check.outcome = result->may_be_slower ? OUTCOME_ACCEPTED : OUTCOME_FAILED;
    else if (check.ratio < 1 / MAX_INSTRUCTION_RATIO)
        check.outcome = OUTCOME_FASTER;
    return check;
}

static enum check_outcome classify_paired_time_test(const struct paired_test *time,
                                                    bool may_be_slower)
{
    if (paired_test_excludes_regression(time))
        return time->ratio.high < 1 / MIN_EFFECT_RATIO ? OUTCOME_FASTER : OUTCOME_PASSED;
    if (may_be_slower)
        return OUTCOME_ACCEPTED;
    return time->verdict == VERDICT_SLOWER ? OUTCOME_FAILED : OUTCOME_INCONCLUSIVE;
}

static struct check_result evaluate_time_check(const struct case_result *result,
                                               struct pair_design design)
{
    const struct paired_test time = evaluate_pairs(result, design);
    return (struct check_result){.outcome = classify_paired_time_test(&time, result->may_be_slower),
                                 .cause = CAUSE_TIME,
                                 .layer = LAYER_TIME,
                                 .result = result,
                                 .ratio = time.ratio.median,
                                 .time = time};
}

/* Returns the only check of `result`, a case whose head failed or was skipped. */
static struct check_result evaluate_head_error_check(const struct case_result *result)
{
    struct check_result check =
        make_check_result(result, LAYER_COUNT, OUTCOME_UNMEASURED, CAUSE_WORKER_ERROR);
    if (result->failure_reason)
        check.outcome = OUTCOME_FAILED;
    else if (result->lacks_op)
        check.outcome = OUTCOME_SKIPPED;
    if (!result->lacks_op)
        check.ratio = INFINITY;
    return check;
}

static void add_outcome_to_totals(struct check_totals *totals, enum check_outcome outcome)
{
    totals->check_count++;
    if (outcome == OUTCOME_FAILED)
        totals->failed_count++;
    else if (is_blocking_outcome(outcome))
        totals->no_verdict_count++;
    else if (outcome != OUTCOME_NEW && outcome != OUTCOME_SKIPPED)
        totals->passed_count++;
}

static void add_check_to_gate_result(struct gate_result *gate, struct check_result check)
{
    g_array_append_val(gate->checks, check);
    gate->outcome_counts[check.outcome]++;
    add_outcome_to_totals(&gate->totals, check.outcome);
    if (check.layer != LAYER_COUNT) {
        add_outcome_to_totals(&gate->layer_totals[check.layer], check.outcome);
        gate->is_layer_measured[check.layer] |= check.cause != CAUSE_SAME_CODE;
    }
    if (check.cause == CAUSE_TIME)
        verdict_counts_add_test(&gate->time_verdicts, &check.time);
}

static void mark_counters_missing_in_base(struct gate_result *gate,
                                          const struct case_result *result)
{
    if (!has_side_counters(result, SIDE_BASE) || !has_side_counters(result, SIDE_HEAD))
        return;
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        gate->is_missing_in_base[metric] |= metric_is_counter(&metric_descriptors[metric]) &&
                                            has_side_metric(result, SIDE_HEAD, metric) &&
                                            !has_side_metric(result, SIDE_BASE, metric);
    }
}

static void add_instruction_and_time_checks(struct gate_result *gate, const struct run *run,
                                            const struct case_result *result)
{
    if (result->incomplete_reason)
        add_check_to_gate_result(gate, make_check_result(result, LAYER_INSTRUCTIONS,
                                                         OUTCOME_UNMEASURED, CAUSE_INCOMPLETE));
    else if (has_side_metric(result, SIDE_BASE, METRIC_INSTRUCTIONS))
        add_check_to_gate_result(gate, evaluate_instruction_count_check(result));

    if (result->has_same_code) {
        const enum layer layer =
            run->metadata.gate.has_layer[LAYER_TIME] ? LAYER_TIME : LAYER_INSTRUCTIONS;
        add_check_to_gate_result(gate,
                                 make_check_result(result, layer, OUTCOME_PASSED, CAUSE_SAME_CODE));
    }
    if (has_side_metric(result, SIDE_BASE, METRIC_NS_PER_OP))
        add_check_to_gate_result(gate, evaluate_time_check(result, run->metadata.pair_design));
}

static void add_case_checks(struct gate_result *gate, const struct run *run,
                            const struct case_result *result)
{
    const struct gate_metadata *metadata = &run->metadata.gate;
    const bool has_error = is_result_skipped_or_failed(result);
    const bool has_base_counters = has_side_counters(result, SIDE_BASE);
    /* An op that only the base implements is a regression, which evaluate_counter_check() detects.
     */
    const bool is_op_removed = result->lacks_op && has_base_counters;
    if (has_error && !result->is_base_error && !is_op_removed) {
        add_check_to_gate_result(gate, evaluate_head_error_check(result));
        return;
    }
    if (metadata->has_layer[LAYER_COUNTERS] && (has_base_counters || !metadata->is_base_compiled)) {
        add_check_to_gate_result(gate, evaluate_counter_check(result, metadata->is_base_compiled));
        mark_counters_missing_in_base(gate, result);
    }
    if (result->is_base_error) {
        const enum check_outcome outcome =
            result->failure_reason ? OUTCOME_UNMEASURED : OUTCOME_NEW;
        add_check_to_gate_result(
            gate, make_check_result(result, LAYER_COUNT, outcome, CAUSE_WORKER_ERROR));
    } else if (!has_error) {
        add_instruction_and_time_checks(gate, run, result);
    }
}

/*
 * Returns `check->ratio`, or DBL_MAX if it is NaN. A counter check has a NaN ratio but is exact, so
 * it sorts before every finite ratio.
 */
static double get_check_sort_key(const struct check_result *check)
{
    return isnan(check->ratio) ? DBL_MAX : check->ratio;
}

static int compare_check_severity(const void *a, const void *b)
{
    const struct check_result *first = a, *second = b;
    if (first->outcome != second->outcome)
        return (int)first->outcome - (int)second->outcome;
    const double first_ratio = get_check_sort_key(first), second_ratio = get_check_sort_key(second);
    return (first_ratio < second_ratio) - (first_ratio > second_ratio);
}

struct gate_result evaluate_gate(const struct run *run)
{
    struct gate_result gate = {.checks = g_array_new(false, false, sizeof(struct check_result))};
    for (size_t i = 0; i < run->results->len; i++)
        add_case_checks(&gate, run, run->results->pdata[i]);
    g_array_sort(gate.checks, compare_check_severity);

    /* With `has_same_code`, an empty `checks` array is a valid result. */
    gate.checked_nothing = gate.checks->len
                               ? gate.outcome_counts[OUTCOME_SKIPPED] == gate.checks->len
                               : !run->metadata.gate.has_same_code;
    if (gate.totals.failed_count)
        gate.status = EXIT_FINDING;
    else if (gate.totals.no_verdict_count || gate.checked_nothing)
        gate.status = EXIT_UNMEASURED;
    else
        gate.status = EXIT_OK;
    gate.is_passed = gate.status == EXIT_OK;
    return gate;
}

void gate_result_clear(struct gate_result *gate)
{
    g_clear_pointer(&gate->checks, g_array_unref);
}
