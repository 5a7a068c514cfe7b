/* Tests of the complexity fits, of growth sequences, and of the analysis of the core operations. */
#include "analysis/core_operations.h"
#include "series_builder.h"

TEST(test_fit_power_law_exponent_recovers_exponent)
{
    static const double sizes[] = {10, 100, 10000}, squares[] = {300, 3e4, 3e8},
                        constants[] = {5, 5, 5};
    assert_close(fit_power_law_exponent(sizes, squares, 3), 2);
    assert_true(fabs(fit_power_law_exponent(sizes, constants, 3)) < 1e-9);
    assert_true(isnan(fit_power_law_exponent(constants, sizes, 3)));
}

TEST(test_maps_exponent_to_complexity_class)
{
    static const struct {
        double exponent;
        enum complexity expected;
    } cases[] = {
        {-0.26, COMPLEXITY_DECREASING}, {-0.25, COMPLEXITY_CONSTANT},   {0.24, COMPLEXITY_CONSTANT},
        {0.25, COMPLEXITY_SUBLINEAR},   {0.74, COMPLEXITY_SUBLINEAR},   {0.75, COMPLEXITY_LINEAR},
        {1.34, COMPLEXITY_LINEAR},      {1.35, COMPLEXITY_SUPERLINEAR}, {NAN, COMPLEXITY_UNKNOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(classify_time_exponent(cases[i].exponent), cases[i].expected);
}

TEST(test_time_fit_ignores_small_sizes_and_skipped_cases)
{
    static const struct {
        struct series_spec specs[2];
        double expected_exponent;
    } cases[] = {
        /* The sizes of at least MIN_FIT_SIZE span MIN_FIT_SPAN, so the fit ignores n = 10. */
        {{{"a", .sizes = {10, 1000, 4000}, .times = {500, 1, 16}}}, 2},
        /* The sizes from MIN_FIT_SIZE span less than MIN_FIT_SPAN, so the fit uses every size. */
        {{{"a", .sizes = {10, 1000, 2000}, .times = {1, 100, 200}}}, 1},
        /* A skipped case is ignored. */
        {{{"a", .sizes = {1000, 4000, 9000}, .times = {1, 2, 0}}}, 0.5},
        /* An exponent of -0.0007 is rounded to 0. */
        {{{"a", .sizes = {1000, 4000}, .times = {1000, 999}}}, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GroupedRun) grouped = create_grouped_run(cases[i].specs);
        assert_close(fit_time_exponent(get_series_by_id(&grouped, "a")),
                     cases[i].expected_exponent);
    }
}

TEST(test_summarizes_time_complexity_of_primary_configs)
{
    g_auto(GroupedRun) grouped =
        CREATE_GROUPED_RUN({"a", .sizes = {1000, 4000}, .times = {3, 3}},
                           {"a", .layout = "ring", .sizes = {1000, 4000}, .times = {1, 4}},
                           {"b", .sizes = {1000, 4000}, .times = {1, 16}},
                           {"c", .sizes = {1000, 4000}, .times = {1, 64}},
                           {"narrow", .sizes = {1000, 3999}, .times = {1, 1}});
    const struct series_group *group = grouped.groups->pdata[0];
    struct complexity_summary summary = summarize_time_complexity(group);
    assert_int_equal(summary.series_count, 3);
    assert_string_equal(format_series_ids(summary.classes[COMPLEXITY_CONSTANT].series), "a");
    const struct complexity_class *superlinear = &summary.classes[COMPLEXITY_SUPERLINEAR];
    assert_string_equal(format_series_ids(superlinear->series), "b c");
    assert_close(superlinear->range.min, 2);
    assert_close(superlinear->range.max, 3);
    complexity_summary_clear(&summary);

    /* The mean exponent is (0 + 1 + 2 + 3) / 4 = 1.5. */
    assert_int_equal(classify_mean_exponent(group->series), COMPLEXITY_SUPERLINEAR);
}

TEST(test_classifies_append_complexity)
{
    static const struct {
        size_t factor, increment, max_size;
        enum complexity expected;
    } cases[] = {
        {2, 0, 100000, COMPLEXITY_CONSTANT},
        {1, 1, 1000, COMPLEXITY_LINEAR},
        {1, 1000, 100000, COMPLEXITY_LINEAR},
        {1, 1, 999, COMPLEXITY_UNKNOWN},     /* The last size is below MIN_FIT_SIZE. */
        {1, 1000, 4000, COMPLEXITY_UNKNOWN}, /* The step count is below MIN_STEP_COUNT. */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GroupedRun) grouped = CREATE_GROUPED_RUN({"a"});
        add_growth_steps(grouped.run, "a", cases[i].factor, cases[i].increment, cases[i].max_size);
        const struct growth_sequence sequence =
            series_find_growth_sequence(get_series_by_id(&grouped, "a"));
        assert_int_equal(classify_append_complexity(sequence), cases[i].expected);
    }
}

TEST(test_square_root_growth_is_not_classified)
{
    /* With capacities of k^2, an append copies about sqrt(n) / 3 elements: an exponent of 0.5. */
    struct growth_step steps[100];
    for (size_t k = 0; k < G_N_ELEMENTS(steps); k++)
        steps[k] = (struct growth_step){.size = k * k + 1, .capacity = (k + 1) * (k + 1)};
    const struct growth_sequence sequence = {.steps = steps, .step_count = G_N_ELEMENTS(steps)};
    assert_int_equal(classify_append_complexity(sequence), COMPLEXITY_UNKNOWN);
}

TEST(test_replays_appends_until_sequence_ends)
{
    static const struct append_state expected[] = {
        /* Columns: size, capacity, resize_count, copied_count, mean_copied_count */
        {1, 1, 1, 0, 0},
        {2, 2, 2, 1, 0.5},
        {3, 4, 3, 2, 1},
        {4, 4, 3, 0, 0.75},
    };
    g_auto(GroupedRun) grouped = CREATE_GROUPED_RUN({"a"}, {"a", .resize_method = "copy"}, {"b"});
    add_growth_steps(grouped.run, "other", 3, 0, 100);
    add_growth_steps(grouped.run, "a", 2, 0, 100);
    g_autoptr(GPtrArray) selected = select_series_with_growth_steps(grouped.groups->pdata[0]);
    assert_string_equal(format_series_ids(selected), "a");

    const struct growth_sequence sequence =
        growth_sequence_truncate(series_find_growth_sequence(selected->pdata[0]), 4);
    assert_close(growth_sequence_compute_final_ratio(sequence), 4.0 / 3);
    g_autoptr(GArray) states = growth_sequence_replay_appends(sequence, 9);
    assert_int_equal(states->len, G_N_ELEMENTS(expected));
    assert_memory_equal(states->data, expected, sizeof expected);
}

TEST(test_selects_core_operation_sizes)
{
    static const struct {
        double tail_times[2], head_times[2]; /* The times of policy "b" at n = 10 and 20. */
        size_t expected_tail_size, expected_head_size;
    } cases[] = {
        {{1, 1}, {1, 1}, 20, 20},
        {{1, 1}, {1, 0}, 10, 10},
        {{0, 1}, {1, 0}, 20, 10},
        {{1, 0}, {1, 1}, 10, 20},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const double *tail = cases[i].tail_times, *head = cases[i].head_times;
        g_auto(GroupedRun) grouped = CREATE_GROUPED_RUN(
            {"a", .times = {1}}, {"b", .times = {1}},
            {"a", .workload = "pop-tail", .sizes = {10, 20}, .times = {1, 1}},
            {"a", .workload = "pop-head", .sizes = {10, 20}, .times = {1, 1}},
            {"b", .workload = "pop-tail", .sizes = {10, 20}, .times = {tail[0], tail[1]}},
            {"b", .workload = "pop-head", .sizes = {10, 20}, .times = {head[0], head[1]}});
        struct core_operations core = select_core_operations(grouped.groups, false);
        assert_int_equal(core.sizes[CORE_APPEND], 1000);
        assert_int_equal(core.sizes[CORE_TAIL_POP], cases[i].expected_tail_size);
        assert_int_equal(core.sizes[CORE_HEAD_POP], cases[i].expected_head_size);
        core_operations_clear(&core);
    }
}

/* Expands to three series specs, one for each core operation. */
#define CORE_SPECS(...) \
    {__VA_ARGS__}, {__VA_ARGS__, .workload = "pop-tail"}, {__VA_ARGS__, .workload = "pop-head"}

TEST(test_selects_core_operation_subjects)
{
    static const struct {
        struct series_spec specs[8];
        bool includes_containers;
        const char *expected_ids;
    } cases[] = {
        {{CORE_SPECS("a"), CORE_SPECS("v", ROLE_LIBRARY), {"append-only"}}, false, "a"},
        {{CORE_SPECS("a"), CORE_SPECS("v", ROLE_LIBRARY)}, true, "a v"},
        {{CORE_SPECS("a"), CORE_SPECS("a", .layout = "ring")}, false, "a"},
        {{CORE_SPECS("a", .resize_method = "copy")}, false, "a/copy"},
        {{CORE_SPECS("a", .allocator = "system-4k")}, false, "a/system-4k"},
        {{{"a"}, {"a", .workload = "pop-tail"}, {"a", .workload = "pop-head", .elem_size = 4}},
         false,
         ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GroupedRun) grouped = create_grouped_run(cases[i].specs);
        struct core_operations core =
            select_core_operations(grouped.groups, cases[i].includes_containers);
        assert_string_equal(format_series_ids(core.series[CORE_HEAD_POP]), cases[i].expected_ids);
        core_operations_clear(&core);
    }
}

/*
 * Sets the counters of `policy` in `run` for 1000 appends of 8-byte elements: 100 resizes,
 * `move_count` relocations, and `copies_per_append` copied elements per append.
 */
static void set_append_counters(struct run *run, const char *policy, size_t copies_per_append,
                                double move_count)
{
    struct case_result *result = add_case_result(run, make_policy_key(policy, "append", 1000));
    set_model_counter(result, SIDE_HEAD, METRIC_COPY_BYTES, (u128)copies_per_append * 1000 * 8);
    set_model_counter(result, SIDE_HEAD, METRIC_REALLOCS, 100);
    case_result_add_sample(result, SIDE_HEAD, METRIC_MOVES, move_count);
}

TEST(test_summarizes_append_cost)
{
    static const struct {
        size_t geometric_copies, linear_copies; /* Elements copied per append. */
        double move_count;
        bool needs_larger_size;
        const char *expected_in_place;
    } cases[] = {
        {1, 100, 49, false, "step"},
        {1, 100, 50, false, ""},
        {1, 99, 1, true, ""},
        {80, 159, 1, true, ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GroupedRun) grouped = CREATE_GROUPED_RUN(CORE_SPECS("x2"), CORE_SPECS("step"));
        add_growth_steps(grouped.run, "x2", 2, 0, 100000);
        add_growth_steps(grouped.run, "step", 1, 16, 2000);
        set_append_counters(grouped.run, "x2", cases[i].geometric_copies, 1);
        set_append_counters(grouped.run, "step", cases[i].linear_copies, cases[i].move_count);
        struct core_operations core = select_core_operations(grouped.groups, false);
        struct append_cost_summary summary = summarize_append_cost(&core);
        const struct complexity_class *classes = summary.complexity.classes;
        assert_string_equal(format_series_ids(classes[COMPLEXITY_CONSTANT].series), "x2");
        assert_string_equal(format_series_ids(classes[COMPLEXITY_LINEAR].series), "step");
        assert_close(classes[COMPLEXITY_LINEAR].range.max, (double)cases[i].linear_copies);
        assert_int_equal(summary.needs_larger_size, cases[i].needs_larger_size);
        assert_string_equal(format_series_id(summary.in_place_series), cases[i].expected_in_place);
        complexity_summary_clear(&summary.complexity);
        core_operations_clear(&core);
    }
}

TEST(test_growth_extremes_omit_truncated_sequence)
{
    g_auto(GroupedRun) grouped = CREATE_GROUPED_RUN({"double"}, {"exact"}, {"truncated"});
    add_growth_steps(grouped.run, "double", 2, 0, 8);
    add_growth_steps(grouped.run, "exact", 1, 1, 8);
    add_growth_steps(grouped.run, "truncated", 1, 4, 4);
    const struct series_group *group = grouped.groups->pdata[0];

    /* In 5 appends, doubling copies 1 + 2 + 4 elements, and exact fit 1 + 2 + 3 + 4. */
    const struct value_range costs = find_amortized_cost_extremes(group->series, 5);
    assert_int_equal(costs.count, 2);
    assert_close(costs.min, 7.0 / 5);
    assert_close(costs.max, 10.0 / 5);

    const struct value_range unused_counts = find_unused_capacity_extremes(group->series, 5);
    assert_string_equal(format_series_id(unused_counts.min_source), "exact");
    assert_close(unused_counts.max, 3);

    const struct value_range ratios = find_capacity_to_size_ratio_extremes(group->series, 5);
    assert_string_equal(format_series_id(ratios.max_source), "truncated");
    assert_close(ratios.min, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_growth_extremes_omit_truncated_sequence),
        cmocka_unit_test(test_fit_power_law_exponent_recovers_exponent),
        cmocka_unit_test(test_maps_exponent_to_complexity_class),
        cmocka_unit_test(test_time_fit_ignores_small_sizes_and_skipped_cases),
        cmocka_unit_test(test_summarizes_time_complexity_of_primary_configs),
        cmocka_unit_test(test_classifies_append_complexity),
        cmocka_unit_test(test_square_root_growth_is_not_classified),
        cmocka_unit_test(test_replays_appends_until_sequence_ends),
        cmocka_unit_test(test_selects_core_operation_sizes),
        cmocka_unit_test(test_selects_core_operation_subjects),
        cmocka_unit_test(test_summarizes_append_cost),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
