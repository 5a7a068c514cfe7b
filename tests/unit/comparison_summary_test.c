#include "analysis/comparison_summary.h"
#include "comparison_builder.h"
#include "unit.h"

TEST(test_mean_covers_only_application_workloads)
{
    g_autoptr(Run) run = create_comparison_run();
    add_comparison_case_result(run, "tree", 1000, 0.5);
    const struct case_result *index = add_comparison_case_result(run, "index", 1000, 8);
    const struct case_result *append = add_comparison_case_result(run, "append", 1000, 27);
    const struct case_result *pop_tail = add_comparison_case_result(run, "pop-tail", 1000, 0.25);
    add_comparison_case_result(run, "thrash", 1000, 1);
    add_comparison_case_result(run, "queue", 1000, 0);
    run_sort_results(run);

    g_auto(SubjectComparison) comparison = compare_subjects(run);
    g_auto(ComparisonSummary) summary = summarize_comparison(&comparison);
    assert_true(summary.is_primary_application);
    assert_close(summary.primary.time_ratio, 2);
    assert_true(isnan(summary.memory_ratio));
    assert_int_equal(summary.primary.cases->len, 2);
    assert_ptr_equal(summary.primary.worst->result, index);
    assert_int_equal(summary.secondary.cases->len, 3);
    assert_ptr_equal(summary.secondary.worst->result, append);
    assert_ptr_equal(summary.secondary.best->result, pop_tail);
    assert_int_equal(summary.untimed_count, 1);
    assert_int_equal(summary.untimed_application_count, 0);
}

TEST(test_mean_covers_all_timed_cases_without_timed_application_workload)
{
    g_autoptr(Run) run = create_comparison_run();
    add_comparison_case_result(run, "tree", 1000, 0);
    set_counter_pair(add_comparison_case_result(run, "append", 1000, 0.98), METRIC_PEAK_BYTES, 100,
                     50);
    set_counter_pair(add_comparison_case_result(run, "pop-tail", 1000, 2), METRIC_PEAK_BYTES, 100,
                     800);
    run_sort_results(run);

    g_auto(SubjectComparison) comparison = compare_subjects(run);
    g_auto(ComparisonSummary) summary = summarize_comparison(&comparison);
    assert_false(summary.is_primary_application);
    assert_close(summary.primary.time_ratio, 1.4);
    assert_close(summary.memory_ratio, 2);
    assert_null(summary.primary.best); /* The time ratio 0.98 is within MIN_EFFECT_RATIO. */
    assert_int_equal(summary.secondary.cases->len, 0);
    assert_int_equal(summary.untimed_application_count, 1);
}

TEST(test_lists_counterexamples_to_mean_time_ratio)
{
    static const struct {
        double tree_ratio, index_ratio;
        size_t index_block_count; /* A time difference with only 1 block is inconclusive. */
        size_t expected_counterexample_count, expected_inconclusive_count;
    } cases[] = {
        {0.25, 1.5, 2, 1, 0},  {4, 0.5, 2, 1, 0},    {0.25, 1.5, 1, 1, 1},
        {0.25, 1.02, 2, 0, 0}, {0.25, 0.5, 2, 0, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_comparison_run();
        struct case_result *index = add_comparison_case_result(run, "index", 1000, 0);
        add_time_pairs(index, cases[i].index_block_count, 1, cases[i].index_ratio);
        add_comparison_case_result(run, "tree", 1000, cases[i].tree_ratio);

        g_auto(SubjectComparison) comparison = compare_subjects(run);
        g_auto(ComparisonSummary) summary = summarize_comparison(&comparison);
        assert_int_equal(summary.primary.inconclusive_count, cases[i].expected_inconclusive_count);
        assert_int_equal(summary.counterexamples->len, cases[i].expected_counterexample_count);
        if (summary.counterexamples->len) {
            const struct case_comparison *counterexample = summary.counterexamples->pdata[0];
            assert_ptr_equal(counterexample->result, index);
        }
    }
}

TEST(test_finds_case_where_only_one_subject_shrinks)
{
    static const struct {
        size_t base_peak, base_final, head_peak, head_final; /* Capacities, in elements. */
        bool is_base_expected, is_head_expected;
    } cases[] = {
        {1024, 2, 1066, 1066, false, true},
        {1024, 1024, 1066, 0, true, false},
        {1024, 1024, 1066, 1066, false, false},
        {1024, 2, 1066, 500, false, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_comparison_run();
        struct case_result *result = add_comparison_case_result(run, "pop-tail", 1000, 0);
        set_counter_pair(result, METRIC_PEAK_BYTES, 8 * cases[i].base_peak, 8 * cases[i].head_peak);
        set_counter_pair(result, METRIC_CAPACITY, cases[i].base_final, cases[i].head_final);

        g_auto(SubjectComparison) comparison = compare_subjects(run);
        g_auto(ComparisonSummary) summary = summarize_comparison(&comparison);
        assert_int_equal(summary.case_without_shrink[SIDE_BASE] == result,
                         cases[i].is_base_expected);
        assert_int_equal(summary.case_without_shrink[SIDE_HEAD] == result,
                         cases[i].is_head_expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_mean_covers_only_application_workloads),
        cmocka_unit_test(test_mean_covers_all_timed_cases_without_timed_application_workload),
        cmocka_unit_test(test_lists_counterexamples_to_mean_time_ratio),
        cmocka_unit_test(test_finds_case_where_only_one_subject_shrinks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
