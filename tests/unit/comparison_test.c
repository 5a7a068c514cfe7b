/* Tests the comparison of subjects A and B: for each case, in time, and in memory. */
#include "analysis/memory_comparison.h"
#include "analysis/time_comparison.h"
#include "comparison_builder.h"
#include "unit.h"

TEST(test_compares_only_the_cases_of_subject_b)
{
    g_autoptr(Run) run = create_comparison_run();
    add_case_result(run, make_policy_key("a", "append", 1000));
    set_counter_pair(add_comparison_case_result(run, "append", 1000, 0.8), METRIC_CAPACITY, 1024,
                     1100);
    add_comparison_case_result(run, "append", 2000, 0);

    g_auto(SubjectComparison) comparison = compare_subjects(run);
    assert_int_equal(comparison.cases->len, 2);
    const struct case_comparison *timed_case = comparison.cases->pdata[0];
    assert_int_equal(timed_case->time.verdict, VERDICT_FASTER);
    assert_close(timed_case->saved_ns_per_op, 20);
    assert_close(timed_case->retained_bytes[SIDE_BASE], 8192);
    assert_close(timed_case->retained_bytes[SIDE_HEAD], 8800);
    assert_int_equal(comparison.time_verdicts.timed_count, 1);
    assert_int_equal(comparison.time_verdicts.untimed_count, 1);
}

TEST(test_retained_bytes_equal_heap_bytes_if_a_subject_is_a_container)
{
    g_autoptr(Run) run = create_comparison_run();
    run->metadata.comparison.subjects[0].is_container = true;
    struct case_result *result = add_comparison_case_result(run, "append", 1000, 1);
    set_counter_pair(result, METRIC_CAPACITY, 1024, 1024);
    set_counter_pair(result, METRIC_HEAP_BYTES, 8200, 9000);
    assert_close(get_retained_bytes(run, result, SIDE_HEAD), 9000);
}

TEST(test_finds_different_default_resize_methods)
{
    g_autoptr(Run) run = create_comparison_run();
    struct case_key base_key = make_policy_key("a", "append", 1000);
    base_key.resize_method = intern_string("copy");
    add_case_result(run, base_key);
    add_comparison_case_result(run, "append", 1000, 1);

    g_auto(SubjectComparison) selected_methods = compare_subjects(run);
    assert_null(selected_methods.different_resize_methods[SIDE_BASE]);

    run->metadata.uses_default_resize_methods = true;
    g_auto(SubjectComparison) default_methods = compare_subjects(run);
    assert_string_equal(default_methods.different_resize_methods[SIDE_BASE], "copy");
    assert_string_equal(default_methods.different_resize_methods[SIDE_HEAD], "realloc");
}

TEST(test_merges_consecutive_sizes_with_the_same_time_verdict)
{
    static const double ratios[] = {1.2, 1.5, 1, 1.1, 0.5, 0, 0.25}; /* Time ratio at n = i + 1. */
    static const struct {
        enum verdict verdict;
        size_t min_n, max_n;
        double min_ratio, max_ratio;
    } expected[] = {{VERDICT_SLOWER, 1, 2, 1.2, 1.5},
                    {VERDICT_SLOWER, 4, 4, 1.1, 1.1},
                    {VERDICT_FASTER, 5, 5, 0.5, 0.5},
                    {VERDICT_FASTER, 7, 7, 0.25, 0.25}};
    g_autoptr(Run) run = create_comparison_run();
    for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++)
        add_comparison_case_result(run, "append", i + 1, ratios[i]);

    g_auto(SubjectComparison) comparison = compare_subjects(run);
    g_auto(TimeComparison) times = compare_subject_times(&comparison);
    assert_int_equal(times.allocators->len, 1);
    const struct allocator_comparison *allocator =
        &g_array_index(times.allocators, struct allocator_comparison, 0);
    assert_int_equal(allocator->verdicts.by_verdict[VERDICT_SAME], 1);
    assert_int_equal(allocator->verdicts.by_verdict[VERDICT_INCONCLUSIVE], 0);
    assert_int_equal(allocator->verdicts.untimed_count, 1);
    assert_int_equal(allocator->differences->len, G_N_ELEMENTS(expected));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        const struct time_difference *difference =
            &g_array_index(allocator->differences, struct time_difference, i);
        assert_int_equal(difference->verdict, expected[i].verdict);
        assert_int_equal(difference->sizes.min_n, expected[i].min_n);
        assert_int_equal(difference->sizes.max_n, expected[i].max_n);
        assert_close(difference->ratios.min, expected[i].min_ratio);
        assert_close(difference->ratios.max, expected[i].max_ratio);
    }
}

TEST(test_counts_cases_whose_verdict_differs_between_allocators)
{
    static const struct {
        double head_ns; /* B's time on system-4k. On system, B takes 150 ns. A takes 100 ns. */
        size_t block_count;
        size_t expected_conflicting_count, expected_inconclusive_count;
    } cases[] = {{200, 2, 0, 0}, {100, 2, 1, 0}, {50, 2, 1, 0}, {50, 1, 0, 1}, {50, 0, 0, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_comparison_run();
        struct case_key key = add_comparison_case_result(run, "append", 1000, 1.5)->key;
        key.allocator = intern_string("system-4k");
        add_time_pairs(add_case_result(run, key), cases[i].block_count, 100, cases[i].head_ns);
        run_sort_results(run);

        g_auto(SubjectComparison) comparison = compare_subjects(run);
        g_auto(TimeComparison) times = compare_subject_times(&comparison);
        assert_int_equal(times.allocators->len, 2);
        assert_int_equal(times.agreement.case_count, 1);
        assert_int_equal(times.agreement.conflicting_count, cases[i].expected_conflicting_count);
        assert_int_equal(times.agreement.inconclusive_count, cases[i].expected_inconclusive_count);
    }
}

static const struct memory_difference *
get_single_memory_difference(const struct memory_comparison *memory)
{
    assert_int_equal(memory->differences->len, 1);
    return &g_array_index(memory->differences, struct memory_difference, 0);
}

TEST(test_finds_counterexample_to_memory_ratio)
{
    static const struct {
        unsigned base_reallocs[2], head_reallocs[2]; /* Resize counts at n = 1 and n = 2. */
        double expected_ratio;
        double expected_counterexample_ratio; /* The ratio at n = 1; 0 for no counterexample. */
    } cases[] = {
        {{3, 21}, {1, 59}, 2.5, 1.0 / 3}, {{2, 98}, {4, 46}, 0.5, 2},
        {{100, 300}, {102, 98}, 0.5, 0},  {{0, 10}, {1, 4}, 0.5, INFINITY},
        {{0, 0}, {0, 5}, INFINITY, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_comparison_run();
        for (size_t j = 0; j < 2; j++)
            set_counter_pair(add_comparison_case_result(run, "append", j + 1, 0), METRIC_REALLOCS,
                             cases[i].base_reallocs[j], cases[i].head_reallocs[j]);

        g_auto(SubjectComparison) comparison = compare_subjects(run);
        g_auto(MemoryComparison) memory =
            compare_subject_memory(&comparison, MEMORY_BASIS_CAPACITY);
        const struct metric_difference *calls = &get_single_memory_difference(&memory)->calls;
        assert_true(calls->ratio == cases[i].expected_ratio);
        assert_true(calls->counterexample_ratio == cases[i].expected_counterexample_ratio);
        assert_ptr_equal(calls->counterexample, cases[i].expected_counterexample_ratio > 0
                                                    ? run->results->pdata[0]
                                                    : nullptr);
    }
}

TEST(test_divides_bytes_by_live_bytes_before_summing_sizes)
{
    g_autoptr(Run) run = create_comparison_run();
    struct case_result *small = add_comparison_case_result(run, "append", 10, 0);
    set_counter_pair(small, METRIC_MEAN_LIVE_BYTES, 100, 100);
    set_counter_pair(small, METRIC_MEAN_WASTED_BYTES, 50, 250);
    struct case_result *large = add_comparison_case_result(run, "append", 1000, 0);
    set_counter_pair(large, METRIC_MEAN_LIVE_BYTES, 10000, 10000);
    set_counter_pair(large, METRIC_MEAN_WASTED_BYTES, 5000, 5000);

    g_auto(SubjectComparison) comparison = compare_subjects(run);
    g_auto(MemoryComparison) memory = compare_subject_memory(&comparison, MEMORY_BASIS_CAPACITY);
    const struct memory_difference *difference = get_single_memory_difference(&memory);
    assert_close(difference->bytes.ratio, (2.5 + 0.5) / (0.5 + 0.5));
    assert_false(difference->calls.is_different);
}

TEST(test_detects_counter_difference_below_double_precision)
{
    g_autoptr(Run) run = create_comparison_run();
    const u128 count = (u128)1 << 60;
    set_counter_pair(add_comparison_case_result(run, "append", 10, 0), METRIC_REALLOCS, count,
                     count + 1);
    g_auto(SubjectComparison) comparison = compare_subjects(run);
    g_auto(MemoryComparison) memory = compare_subject_memory(&comparison, MEMORY_BASIS_CAPACITY);
    assert_true(get_single_memory_difference(&memory)->calls.is_different);
}

TEST(test_separates_counted_from_uncounted_cases)
{
    g_autoptr(Run) run = create_comparison_run();
    set_counter_pair(add_comparison_case_result(run, "append", 1, 0), METRIC_REALLOCS, 5, 5);
    struct case_result *head_only = add_comparison_case_result(run, "append", 2, 0);
    set_model_counter(head_only, SIDE_HEAD, METRIC_REALLOCS, 5);
    add_comparison_case_result(run, "pop-head", 1, 0)->lacks_op = true;

    g_auto(SubjectComparison) comparison = compare_subjects(run);
    g_auto(MemoryComparison) capacity = compare_subject_memory(&comparison, MEMORY_BASIS_CAPACITY);
    assert_int_equal(capacity.differences->len, 0);
    assert_int_equal(capacity.counted_count, 1);
    assert_int_equal(capacity.uncounted_results->len, 1);
    assert_ptr_equal(capacity.uncounted_results->pdata[0], head_only);

    g_auto(MemoryComparison) heap = compare_subject_memory(&comparison, MEMORY_BASIS_HEAP);
    assert_int_equal(heap.counted_count, 0);
}

TEST(test_selects_case_with_largest_retained_bytes_difference)
{
    g_autoptr(Run) run = create_comparison_run();
    set_counter_pair(add_comparison_case_result(run, "append", 1, 0), METRIC_CAPACITY, 1, 100);
    set_counter_pair(add_comparison_case_result(run, "append", 2, 0), METRIC_CAPACITY, 1000, 1200);
    set_counter_pair(add_comparison_case_result(run, "append", 3, 0), METRIC_CAPACITY, 5000, 5000);

    g_auto(SubjectComparison) comparison = compare_subjects(run);
    const struct excess_retention head = find_excess_retention(&comparison, SIDE_HEAD);
    assert_int_equal(head.case_count, 2);
    assert_int_equal(head.worst->result->key.n, 2);
    assert_null(find_excess_retention(&comparison, SIDE_BASE).worst);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_compares_only_the_cases_of_subject_b),
        cmocka_unit_test(test_retained_bytes_equal_heap_bytes_if_a_subject_is_a_container),
        cmocka_unit_test(test_finds_different_default_resize_methods),
        cmocka_unit_test(test_merges_consecutive_sizes_with_the_same_time_verdict),
        cmocka_unit_test(test_counts_cases_whose_verdict_differs_between_allocators),
        cmocka_unit_test(test_finds_counterexample_to_memory_ratio),
        cmocka_unit_test(test_divides_bytes_by_live_bytes_before_summing_sizes),
        cmocka_unit_test(test_detects_counter_difference_below_double_precision),
        cmocka_unit_test(test_separates_counted_from_uncounted_cases),
        cmocka_unit_test(test_selects_case_with_largest_retained_bytes_difference),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
