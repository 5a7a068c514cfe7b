#include "analysis/gate.h"
#include "run_builder.h"
#include "unit.h"

/* The sentinel value for a counter that is missing from the base or the head. */
constexpr int ABSENT = -1;

static struct run *create_gate_run(enum layer layer)
{
    struct run *run = create_run(RUN_KIND_CHECK);
    run->metadata.gate.has_layer[layer] = true;
    return run;
}

static struct case_result *add_append_case(struct run *run, size_t n)
{
    return add_case_result(run, make_policy_key("doubling", "append", n));
}

static void set_counter_pair(struct case_result *result, enum metric_id metric, int base_value,
                             int head_value)
{
    if (base_value != ABSENT)
        set_model_counter(result, SIDE_BASE, metric, (u128)base_value);
    if (head_value != ABSENT)
        set_model_counter(result, SIDE_HEAD, metric, (u128)head_value);
}

static void add_instruction_counts(struct case_result *result, double base_count, double head_count)
{
    case_result_add_sample(result, SIDE_BASE, METRIC_INSTRUCTIONS, base_count);
    case_result_add_sample(result, SIDE_HEAD, METRIC_INSTRUCTIONS, head_count);
}

static void assert_single_gate_check(const struct run *run, enum check_outcome expected_outcome,
                                     enum check_cause expected_cause,
                                     enum exit_status expected_status)
{
    g_auto(GateResult) gate = evaluate_gate(run);
    assert_int_equal(gate.checks->len, 1);
    assert_int_equal(gate_result_get_check(&gate, 0)->outcome, expected_outcome);
    assert_int_equal(gate_result_get_check(&gate, 0)->cause, expected_cause);
    assert_int_equal(gate.status, expected_status);
    assert_int_equal(gate.is_passed, expected_status == EXIT_OK);
}

TEST(test_counter_change_determines_outcome)
{
    static const struct {
        bool is_base_compiled;
        enum metric_id metric;
        int base_value, head_value;
        enum check_outcome expected_outcome;
        enum check_cause expected_cause;
        enum exit_status expected_status;
    } cases[] = {
        {false, METRIC_REALLOCS, 11, 11, OUTCOME_PASSED, CAUSE_COUNTERS, EXIT_OK},
        {false, METRIC_REALLOCS, 11, 12, OUTCOME_FAILED, CAUSE_COUNTERS, EXIT_FINDING},
        {false, METRIC_REALLOCS, 11, ABSENT, OUTCOME_FAILED, CAUSE_COUNTERS, EXIT_FINDING},
        /* A decrease passes only if there is no baseline file to update. */
        {false, METRIC_REALLOCS, 11, 10, OUTCOME_FAILED, CAUSE_COUNTERS, EXIT_FINDING},
        {true, METRIC_REALLOCS, 11, 10, OUTCOME_IMPROVED, CAUSE_COUNTERS, EXIT_OK},
        /* A decrease in METRIC_SIZE is an incorrect result, and not an improvement. */
        {true, METRIC_SIZE, 11, 10, OUTCOME_FAILED, CAUSE_COUNTERS, EXIT_FINDING},
        {false, METRIC_ALLOCATOR_CALLS, 11, ABSENT, OUTCOME_UNMEASURED, CAUSE_HEAP_NOT_OBSERVED,
         EXIT_UNMEASURED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_gate_run(LAYER_COUNTERS);
        run->metadata.gate.is_base_compiled = cases[i].is_base_compiled;
        struct case_result *result = add_append_case(run, 1000);
        set_counter_pair(result, METRIC_OPS, 1000, 1000);
        set_counter_pair(result, METRIC_HEAP_BYTES, 64, 64);
        set_counter_pair(result, cases[i].metric, cases[i].base_value, cases[i].head_value);
        assert_single_gate_check(run, cases[i].expected_outcome, cases[i].expected_cause,
                                 cases[i].expected_status);
    }
}

TEST(test_added_case_is_new_and_removed_case_fails)
{
    g_autoptr(Run) added = create_gate_run(LAYER_COUNTERS);
    set_counter_pair(add_append_case(added, 1000), METRIC_OPS, ABSENT, 1000);
    assert_single_gate_check(added, OUTCOME_NEW, CAUSE_NOT_IN_BASELINE, EXIT_OK);

    g_autoptr(Run) removed = create_gate_run(LAYER_COUNTERS);
    set_counter_pair(add_append_case(removed, 1000), METRIC_OPS, 1000, ABSENT);
    assert_single_gate_check(removed, OUTCOME_FAILED, CAUSE_NOT_IN_HEAD, EXIT_FINDING);
}

TEST(test_compiled_base_requires_heap_counters)
{
    g_autoptr(Run) run = create_gate_run(LAYER_COUNTERS);
    run->metadata.gate.is_base_compiled = true;
    set_counter_pair(add_append_case(run, 1000), METRIC_OPS, 1000, 1000);
    assert_single_gate_check(run, OUTCOME_UNMEASURED, CAUSE_HEAP_NOT_OBSERVED, EXIT_UNMEASURED);
}

TEST(test_counter_missing_in_base_is_listed_and_passes)
{
    g_autoptr(Run) run = create_gate_run(LAYER_COUNTERS);
    struct case_result *result = add_append_case(run, 1000);
    set_counter_pair(result, METRIC_OPS, 1000, 1000);
    set_counter_pair(result, METRIC_ALLOCATOR_CALLS, ABSENT, 12);

    g_auto(GateResult) gate = evaluate_gate(run);
    assert_int_equal(gate.status, EXIT_OK);
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
        assert_int_equal(gate.is_missing_in_base[metric], metric == METRIC_ALLOCATOR_CALLS);
}

TEST(test_instruction_increase_above_two_percent_fails)
{
    static const struct {
        double head_count; /* The head's instruction count. The base executes 10000. */
        bool may_be_slower;
        enum check_outcome expected_outcome;
        enum exit_status expected_status;
    } cases[] = {
        {10190, false, OUTCOME_PASSED, EXIT_OK},  {10210, false, OUTCOME_FAILED, EXIT_FINDING},
        {10210, true, OUTCOME_ACCEPTED, EXIT_OK}, {9810, false, OUTCOME_PASSED, EXIT_OK},
        {9800, false, OUTCOME_FASTER, EXIT_OK},   {NAN, false, OUTCOME_FAILED, EXIT_FINDING},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_gate_run(LAYER_INSTRUCTIONS);
        struct case_result *result = add_append_case(run, 1000);
        result->may_be_slower = cases[i].may_be_slower;
        add_instruction_counts(result, 10000, cases[i].head_count);
        assert_single_gate_check(run, cases[i].expected_outcome, CAUSE_INSTRUCTIONS,
                                 cases[i].expected_status);
    }
}

TEST(test_gate_fails_on_confirmed_slowdown)
{
    static const struct {
        double head_ns; /* The head's time per op. The base takes 100 ns. */
        size_t block_count;
        bool may_be_slower;
        enum check_outcome expected_outcome;
        enum exit_status expected_status;
    } cases[] = {
        {102, 1, false, OUTCOME_PASSED, EXIT_OK},
        {105, 1, false, OUTCOME_INCONCLUSIVE, EXIT_UNMEASURED},
        {105, 2, false, OUTCOME_FAILED, EXIT_FINDING},
        {105, 2, true, OUTCOME_ACCEPTED, EXIT_OK},
        {98, 2, false, OUTCOME_PASSED, EXIT_OK},
        {90, 2, false, OUTCOME_FASTER, EXIT_OK},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_gate_run(LAYER_TIME);
        struct case_result *result = add_append_case(run, 1000);
        result->may_be_slower = cases[i].may_be_slower;
        add_time_pairs(result, cases[i].block_count, 100, cases[i].head_ns);
        assert_single_gate_check(run, cases[i].expected_outcome, CAUSE_TIME,
                                 cases[i].expected_status);
    }
}

TEST(test_equal_instruction_counts_raise_slowdown_threshold)
{
    static const struct {
        double head_count, head_ns; /* The base has 10000 instructions and takes 100 ns. */
        enum exit_status expected_status;
    } cases[] = {{10000, 118, EXIT_OK}, {10001, 109, EXIT_FINDING}, {10000, 130, EXIT_FINDING}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_gate_run(LAYER_TIME);
        struct case_result *result = add_append_case(run, 1000);
        add_instruction_counts(result, 10000, cases[i].head_count);
        add_time_pairs(result, 2, 100, cases[i].head_ns);
        g_auto(GateResult) gate = evaluate_gate(run);
        assert_int_equal(gate.status, cases[i].expected_status);
    }
}

TEST(test_check_outcome_depends_on_worker_error_type_and_failing_build)
{
    static const struct {
        bool is_failure, is_base_error, lacks_op;
        enum check_outcome expected_outcome;
        enum exit_status expected_status;
    } cases[] = {
        {true, false, false, OUTCOME_FAILED, EXIT_FINDING},
        {false, false, false, OUTCOME_UNMEASURED, EXIT_UNMEASURED},
        {false, false, true, OUTCOME_SKIPPED, EXIT_UNMEASURED}, /* No other case was checked. */
        {true, true, false, OUTCOME_UNMEASURED, EXIT_UNMEASURED},
        {false, true, true, OUTCOME_NEW, EXIT_OK},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_gate_run(LAYER_TIME);
        struct case_result *result = add_append_case(run, 1000);
        result->is_base_error = cases[i].is_base_error;
        result->lacks_op = cases[i].lacks_op;
        if (cases[i].is_failure)
            case_result_mark_failed(result, "crashed");
        else
            case_result_mark_skipped(result, "skipped");
        assert_single_gate_check(run, cases[i].expected_outcome, CAUSE_WORKER_ERROR,
                                 cases[i].expected_status);
    }
}

TEST(test_gate_fails_if_head_lacks_op_implemented_by_base)
{
    g_autoptr(Run) run = create_gate_run(LAYER_COUNTERS);
    struct case_result *result = add_append_case(run, 1000);
    set_counter_pair(result, METRIC_OPS, 1000, ABSENT);
    result->lacks_op = true;
    case_result_mark_skipped(result, "no pop_front");
    assert_single_gate_check(run, OUTCOME_FAILED, CAUSE_NOT_IN_HEAD, EXIT_FINDING);
}

TEST(test_incomplete_case_is_unmeasured)
{
    g_autoptr(Run) run = create_gate_run(LAYER_INSTRUCTIONS);
    case_result_mark_incomplete(add_append_case(run, 1000), "valgrind failed");
    assert_single_gate_check(run, OUTCOME_UNMEASURED, CAUSE_INCOMPLETE, EXIT_UNMEASURED);
}

TEST(test_gate_passes_unmeasured_layer_if_code_is_identical)
{
    g_autoptr(Run) run = create_gate_run(LAYER_TIME);
    add_append_case(run, 1000)->has_same_code = true;
    assert_single_gate_check(run, OUTCOME_PASSED, CAUSE_SAME_CODE, EXIT_OK);
    g_auto(GateResult) gate = evaluate_gate(run);
    assert_int_equal(gate.layer_totals[LAYER_TIME].passed_count, 1);
    assert_false(gate.is_layer_measured[LAYER_TIME]);
}

TEST(test_run_without_checks_passes_only_if_code_is_identical)
{
    g_autoptr(Run) run = create_gate_run(LAYER_TIME);
    g_auto(GateResult) different_code = evaluate_gate(run);
    assert_true(different_code.checked_nothing);
    assert_int_equal(different_code.status, EXIT_UNMEASURED);

    run->metadata.gate.has_same_code = true;
    g_auto(GateResult) same_code = evaluate_gate(run);
    assert_int_equal(same_code.status, EXIT_OK);
}

TEST(test_sorts_checks_by_severity_and_counts_them)
{
    /* The `n` of each case equals its expected index in `gate.checks`. */
    g_autoptr(Run) run = create_gate_run(LAYER_COUNTERS);
    run->metadata.gate.is_base_compiled = true;
    add_time_pairs(add_append_case(run, 6), 2, 100, 100);
    add_time_pairs(add_append_case(run, 5), 2, 100, 50);
    add_time_pairs(add_append_case(run, 4), 1, 100, 500);
    add_time_pairs(add_append_case(run, 3), 2, 100, 110);
    add_time_pairs(add_append_case(run, 2), 2, 100, 300);
    set_counter_pair(add_append_case(run, 1), METRIC_OPS, 1, 2);
    case_result_mark_failed(add_append_case(run, 0), "crashed");

    g_auto(GateResult) gate = evaluate_gate(run);
    assert_int_equal(gate.checks->len, 7);
    for (size_t i = 0; i < gate.checks->len; i++)
        assert_int_equal(gate_result_get_check(&gate, i)->result->key.n, i);
    assert_int_equal(gate.totals.failed_count, 4);
    assert_int_equal(gate.totals.no_verdict_count, 1);
    assert_int_equal(gate.totals.passed_count, 2);
    assert_int_equal(gate.layer_totals[LAYER_TIME].check_count, 5);
    assert_int_equal(gate.layer_totals[LAYER_TIME].failed_count, 2);
    assert_int_equal(gate.time_verdicts.by_verdict[VERDICT_FASTER], 1);
    assert_false(gate.is_layer_measured[LAYER_INSTRUCTIONS]);
    assert_int_equal(gate.status, EXIT_FINDING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_counter_change_determines_outcome),
        cmocka_unit_test(test_added_case_is_new_and_removed_case_fails),
        cmocka_unit_test(test_compiled_base_requires_heap_counters),
        cmocka_unit_test(test_counter_missing_in_base_is_listed_and_passes),
        cmocka_unit_test(test_instruction_increase_above_two_percent_fails),
        cmocka_unit_test(test_gate_fails_on_confirmed_slowdown),
        cmocka_unit_test(test_equal_instruction_counts_raise_slowdown_threshold),
        cmocka_unit_test(test_check_outcome_depends_on_worker_error_type_and_failing_build),
        cmocka_unit_test(test_gate_fails_if_head_lacks_op_implemented_by_base),
        cmocka_unit_test(test_incomplete_case_is_unmeasured),
        cmocka_unit_test(test_gate_passes_unmeasured_layer_if_code_is_identical),
        cmocka_unit_test(test_run_without_checks_passes_only_if_code_is_identical),
        cmocka_unit_test(test_sorts_checks_by_severity_and_counts_them),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
