#include "analysis/run_comparison.h"
#include "run_builder.h"
#include "unit.h"

static struct case_result *add_timed_case(struct run *run, struct case_key key, double time_ns)
{
    struct case_result *result = add_case_result(run, key);
    case_result_add_sample(result, SIDE_HEAD, METRIC_NS_PER_OP, time_ns);
    return result;
}

TEST(test_classifies_counters_of_each_case)
{
    constexpr int64_t NO_CASE = -2;
    constexpr int64_t NO_COUNTER = -1;
    constexpr int64_t LARGE_COUNT = 1'000'000'000'000'000'000;
    static const struct {
        bool is_container;
        int64_t reallocs[2]; /* The resize counts in run A and run B. */
        enum counter_match expected;
    } cases[] = {
        {false, {11, 11}, COUNTERS_SAME},
        {false, {11, 12}, COUNTERS_DIFFERENT},
        {false, {LARGE_COUNT + 999, LARGE_COUNT}, COUNTERS_SAME}, /* The first 15 digits match. */
        {false, {11, NO_COUNTER}, COUNTERS_MISSING},
        {true, {NO_COUNTER, NO_COUNTER}, COUNTERS_NOT_APPLICABLE},
        {false, {11, NO_CASE}, COUNTERS_ONLY_IN_A},
        {false, {NO_CASE, 11}, COUNTERS_ONLY_IN_B},
    };
    g_autoptr(Run) a = create_run(RUN_KIND_RUN);
    g_autoptr(Run) b = create_run(RUN_KIND_RUN);
    struct run *const runs[] = {a, b};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct case_key key = cases[i].is_container ? make_container_key("x", "append", i)
                                                          : make_policy_key("x", "append", i);
        for (size_t j = 0; j < G_N_ELEMENTS(runs); j++) {
            if (cases[i].reallocs[j] == NO_CASE)
                continue;
            struct case_result *result = add_case_result(runs[j], key);
            if (cases[i].reallocs[j] != NO_COUNTER)
                set_model_counter(result, SIDE_HEAD, METRIC_REALLOCS, (u128)cases[i].reallocs[j]);
        }
    }

    g_auto(RunComparison) comparison = compare_runs(a, b);
    assert_int_equal(comparison.cases->len, G_N_ELEMENTS(cases));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(g_array_index(comparison.cases, struct matched_case, i).counters,
                         cases[i].expected);
    assert_int_equal(comparison.shared_count, 5);
    assert_int_equal(comparison.only_in_a_count, 1);
    assert_int_equal(comparison.only_in_b_count, 1);
    assert_int_equal(comparison.counted_count, 3);
    assert_int_equal(comparison.changed_count, 1);
    assert_false(comparison.drift.is_significant);
}

TEST(test_mean_time_ratio_covers_cases_timed_in_both_runs)
{
    g_autoptr(Run) a = create_run(RUN_KIND_RUN);
    g_autoptr(Run) b = create_run(RUN_KIND_RUN);
    for (size_t n = 1; n <= 3; n++)
        add_timed_case(a, make_policy_key("x", "append", n), 10);
    add_timed_case(b, make_policy_key("x", "append", 1), 5);
    add_timed_case(b, make_policy_key("x", "append", 2), 80);

    g_auto(RunComparison) comparison = compare_runs(a, b);
    assert_int_equal(comparison.time_ratios.count, 2);
    assert_close(comparison.mean_time_ratio, 2);
    assert_close(comparison.time_ratios.min, 0.5);
    assert_close(comparison.time_ratios.max, 8);
    g_autoptr(GPtrArray) groups = series_groups_new(a);
    assert_close(compute_group_time_ratio(groups->pdata[0], b), 2);
}

TEST(test_unpaired_ratio_bounds_use_min_and_max_samples)
{
    g_autoptr(Run) a = create_run(RUN_KIND_RUN);
    g_autoptr(Run) b = create_run(RUN_KIND_RUN);
    const struct case_key key = make_policy_key("x", "append", 1);
    add_timed_case(a, key, 10);
    add_timed_case(b, key, 20);
    const struct estimate ratio = compute_unpaired_ratio(
        add_timed_case(a, key, 40), add_timed_case(b, key, 80), METRIC_NS_PER_OP);
    assert_close(ratio.median, 2);
    assert_close(ratio.low, 0.5);
    assert_close(ratio.high, 8);
}

TEST(test_drift_is_estimated_from_builtin_container_times)
{
    static const struct {
        double container_ns;     /* The container's time in run B. */
        const char *build_flags; /* NULL for a built-in container. */
        bool is_drift_expected;
        double expected_adjusted_ratio;
    } cases[] = {
        {120, nullptr, true, 2}, {80, nullptr, true, 3}, {104, nullptr, false}, {120, "", false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) a = create_run(RUN_KIND_RUN);
        g_autoptr(Run) b = create_run(RUN_KIND_RUN);
        const struct case_key container_key = make_container_key("vector", "append", 1);
        add_timed_case(a, container_key, 100);
        add_timed_case(b, container_key, cases[i].container_ns);
        add_timed_case(a, make_policy_key("x", "append", 1), 100);
        add_timed_case(b, make_policy_key("x", "append", 1), 240);
        metadata_ensure_subject(&a->metadata, case_key_get_subject(&container_key))->build_flags =
            cases[i].build_flags;

        g_auto(RunComparison) comparison = compare_runs(a, b);
        assert_int_equal(comparison.drift.is_significant, cases[i].is_drift_expected);
        if (cases[i].is_drift_expected)
            assert_close(comparison.drift.adjusted_ratio, cases[i].expected_adjusted_ratio);
    }
}

TEST(test_distinguishes_machine_properties_from_build_properties)
{
    static const struct {
        const char *cpu;
        enum run_property changed_property;
        enum machine_match expected_match;
        size_t expected_property_count;
    } cases[] = {
        {"Xeon", PROPERTY_DATE, MACHINE_SAME, 0},
        {"Xeon", PROPERTY_COMPILER, MACHINE_SAME, 1},
        {"Xeon", PROPERTY_KERNEL, MACHINE_DIFFERENT, 1},
        {"", PROPERTY_FLAGS, MACHINE_UNKNOWN, 1},
        {"", PROPERTY_CPU, MACHINE_DIFFERENT, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) a = create_run(RUN_KIND_RUN);
        g_autoptr(Run) b = create_run(RUN_KIND_RUN);
        a->metadata.properties[PROPERTY_CPU] = cases[i].cpu;
        b->metadata.properties[PROPERTY_CPU] = cases[i].cpu;
        b->metadata.properties[cases[i].changed_property] = "changed";

        g_auto(RunComparison) comparison = compare_runs(a, b);
        assert_int_equal(comparison.machine, cases[i].expected_match);
        assert_int_equal(comparison.different_property_count, cases[i].expected_property_count);
        if (comparison.different_property_count)
            assert_int_equal(comparison.different_properties[0], cases[i].changed_property);
    }
}

TEST(test_warm_heap_difference_requires_times_in_both_runs)
{
    g_autoptr(Run) a = create_run(RUN_KIND_RUN);
    g_autoptr(Run) b = create_run(RUN_KIND_RUN);
    b->metadata.properties[PROPERTY_WARM_HEAP] = "aged";
    add_timed_case(a, make_policy_key("x", "append", 1), 10);
    g_auto(RunComparison) one_timed = compare_runs(a, b);
    assert_false(one_timed.is_warm_heap_different);

    add_timed_case(b, make_policy_key("x", "append", 1), 10);
    g_auto(RunComparison) both_timed = compare_runs(a, b);
    assert_true(both_timed.is_warm_heap_different);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_classifies_counters_of_each_case),
        cmocka_unit_test(test_mean_time_ratio_covers_cases_timed_in_both_runs),
        cmocka_unit_test(test_unpaired_ratio_bounds_use_min_and_max_samples),
        cmocka_unit_test(test_drift_is_estimated_from_builtin_container_times),
        cmocka_unit_test(test_distinguishes_machine_properties_from_build_properties),
        cmocka_unit_test(test_warm_heap_difference_requires_times_in_both_runs),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
