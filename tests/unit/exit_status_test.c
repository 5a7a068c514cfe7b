#include "analysis/exit_status.h"
#include "comparison_builder.h"
#include "unit.h"

TEST(test_run_is_unmeasured_if_a_case_fails)
{
    g_autoptr(Run) run = create_run(RUN_KIND_RUN);
    case_result_mark_skipped(add_case_result(run, make_policy_key("x", "append", 1)), "too large");
    assert_int_equal(evaluate_exit_status(run), EXIT_OK);
    case_result_mark_failed(add_case_result(run, make_policy_key("x", "append", 2)), "crashed");
    assert_int_equal(evaluate_exit_status(run), EXIT_UNMEASURED);
}

TEST(test_check_command_returns_gate_exit_status)
{
    g_autoptr(Run) run = create_run(RUN_KIND_CHECK);
    case_result_mark_failed(add_case_result(run, make_policy_key("x", "append", 1)), "crashed");
    assert_int_equal(evaluate_exit_status(run), EXIT_FINDING);
}

TEST(test_compare_requires_counters_for_both_subjects)
{
    static const enum metric_id metrics[] = {METRIC_REALLOCS, METRIC_ALLOCATOR_CALLS};
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        g_autoptr(Run) run = create_comparison_run();
        struct case_result *result = add_comparison_case_result(run, "append", 1, 2);
        set_model_counter(result, SIDE_HEAD, metrics[i], 1);
        assert_int_equal(evaluate_exit_status(run), EXIT_UNMEASURED);
        set_model_counter(result, SIDE_BASE, metrics[i], 1);
        assert_int_equal(evaluate_exit_status(run), EXIT_OK);
    }
}

TEST(test_tune_requires_a_case_timed_with_every_policy)
{
    static const char *const specs[] = {"x", "y"};
    g_autoptr(Run) run = create_run(RUN_KIND_TUNE);
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        const struct tuned_policy policy = {.spec = intern_string(specs[i]), .expression = ""};
        g_array_append_val(run->metadata.tuning.frontier_policies, policy);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(specs); i++) {
        assert_int_equal(evaluate_exit_status(run), EXIT_UNMEASURED);
        struct case_result *result = add_case_result(run, make_policy_key(specs[i], "append", 1));
        case_result_add_sample(result, SIDE_HEAD, METRIC_NS_PER_OP, 10);
    }
    assert_int_equal(evaluate_exit_status(run), EXIT_OK);
}

TEST(test_record_command_is_unmeasured_unless_fully_profiled)
{
    g_autoptr(Run) run = create_run(RUN_KIND_RECORD);
    run->profile.failure = "";
    assert_int_equal(evaluate_exit_status(run), EXIT_OK);
    run->profile.has_unprofiled_program = true;
    assert_int_equal(evaluate_exit_status(run), EXIT_UNMEASURED);
    run->profile.has_unprofiled_program = false;
    run->profile.failure = "exited with status 1";
    assert_int_equal(evaluate_exit_status(run), EXIT_UNMEASURED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_run_is_unmeasured_if_a_case_fails),
        cmocka_unit_test(test_check_command_returns_gate_exit_status),
        cmocka_unit_test(test_compare_requires_counters_for_both_subjects),
        cmocka_unit_test(test_tune_requires_a_case_timed_with_every_policy),
        cmocka_unit_test(test_record_command_is_unmeasured_unless_fully_profiled),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
