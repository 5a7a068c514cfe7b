/* Tests of ordering and ties, and of the rankings on a single workload. */
#include "analysis/workload_ranking.h"
#include "series_builder.h"

TEST(test_tie_criterion_depends_on_cost)
{
    static const struct {
        enum ranking_cost cost;
        struct estimate better, worse;
        bool is_tied;
    } cases[] = {
        {COST_TIME, {100, 100, 100}, {102, 102, 102}, true},
        {COST_TIME, {100, 100, 100}, {104, 104, 104}, false},
        {COST_TIME, {100, 90, 110}, {114, 105, 120}, true},
        {COST_TIME, {100, 90, 110}, {116, 105, 120}, false},
        {COST_PEAK_HEAP, {100, 100, 100}, {102, 102, 102}, true},
        {COST_PEAK_HEAP, {100, 90, 110}, {104, 95, 120}, false},
        {COST_UNUSED_FRACTION, {0.2501}, {0.2504}, true},
        {COST_UNUSED_FRACTION, {0.250}, {0.251}, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(costs_are_tied(cases[i].cost, cases[i].better, cases[i].worse),
                         cases[i].is_tied);
}

TEST(test_ranks_workload_by_time)
{
    static const struct {
        struct series_spec specs[5];
        const char *expected_order, *expected_ties, *expected_excluded;
    } cases[] = {
        {{{"a", .times = {5}}, {"b", .times = {2}}, {"v", ROLE_LIBRARY, .times = {9}}},
         "b a v",
         "b",
         ""},
        /* The sort is stable: series with equal times retain their order in the group. */
        {{{"a", .times = {2}}, {"b", .times = {2}}, {"v", ROLE_LIBRARY, .times = {9}}},
         "a b v",
         "a b",
         ""},
        /* The sample range of "c" overlaps that of "a", but the range of "b" does not. */
        {{{"a", .times = {100}}, {"b", .times = {105}}, {"c", .times = {110}, .time_spread = 20}},
         "a b c",
         "a c",
         ""},
        /* References and other allocators are not ranked. */
        {{{"a", .times = {5}},
          {"a", .allocator = "jemalloc", .times = {1}},
          {"ideal", ROLE_REFERENCE, .times = {1}}},
         "a",
         "a",
         ""},
        /*
         * A policy has one entry: its fastest configuration, or on a tie its primary configuration.
         */
        {{{"a", .times = {5}},
          {"a", .layout = "ring", .times = {3}},
          {"b", .times = {4}},
          {"b", .resize_method = "copy", .times = {4}}},
         "a/ring b",
         "a/ring",
         ""},
        /* A series that lacks a ranked size is excluded, even if it is fastest at n = 10. */
        {{{"a", .sizes = {10, 20}, .times = {5, 5}},
          {"b", .sizes = {10, 20}, .times = {6, 6}},
          {"c", .sizes = {10, 20}, .times = {1, 0}}},
         "a b",
         "a",
         "c"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GroupedRun) grouped = create_grouped_run(cases[i].specs);
        g_autoptr(Ranking) ranking = rank_workload_by_time(grouped.groups->pdata[0], NO_SIZE);
        g_autoptr(GPtrArray) ties = ranking_find_ties(ranking, 0);
        assert_string_equal(format_ranking_ids(ranking), cases[i].expected_order);
        assert_string_equal(format_series_ids(ties), cases[i].expected_ties);
        assert_string_equal(format_series_ids(ranking->excluded_series),
                            cases[i].expected_excluded);
    }
}

TEST(test_mean_excludes_sizes_above_max_size)
{
    g_auto(GroupedRun) grouped =
        CREATE_GROUPED_RUN({"a", .sizes = {10, 100, 1000}, .times = {1, 4, 128}},
                           {"b", .sizes = {10, 100, 1000}, .times = {5, 5, 5}});
    const struct series_group *group = grouped.groups->pdata[0];
    g_autoptr(Ranking) all_sizes = rank_workload_by_time(group, NO_SIZE);
    assert_string_equal(format_ranking_ids(all_sizes), "b a");
    assert_close(ranking_compute_second_to_first_ratio(all_sizes), 8.0 / 5);

    g_autoptr(Ranking) small_sizes = rank_workload_by_time(group, MAX_SMALL_ARRAY_SIZE);
    assert_string_equal(format_ranking_ids(small_sizes), "a b");
    assert_close(ranking_compute_second_to_first_ratio(small_sizes), 5.0 / 2);

    g_autoptr(Ranking) no_sizes = rank_workload_by_time(group, 9);
    assert_null(ranking_get_best_series(no_sizes));
}

#define COUNTED_POLICY(name, time, unused_percent) \
    {name, .times = {time}, .unused_percents = {unused_percent}, .has_counters = true}

TEST(test_summarizes_unused_capacity)
{
    static const struct {
        struct series_spec specs[5];
        const char *expected_tiers[2];
        double expected_time_ratio; /* The time ratio of the last tier; 0 means NaN. */
        bool is_fastest_below_tiers;
        const char *expected_excluded;
    } cases[] = {
        {{COUNTED_POLICY("a", 2, 25), COUNTED_POLICY("b", 3, 6)}, {"b"}, 1.5, true, ""},
        {{COUNTED_POLICY("a", 2, 6), COUNTED_POLICY("b", 3, 25)}, {"a"}, 0, false, ""},
        {{COUNTED_POLICY("a", 2, 0), COUNTED_POLICY("b", 3, 0)}, {"a b"}, 0, false, ""},
        /* An untimed policy is ranked, and zero unused capacity adds a second tier. */
        {{COUNTED_POLICY("a", 2, 25), COUNTED_POLICY("b", 8, 6), COUNTED_POLICY("c", 0, 0)},
         {"c", "b"},
         4,
         true,
         ""},
        /* Without counters, a policy is excluded and a container is ignored. */
        {{COUNTED_POLICY("a", 2, 25),
          COUNTED_POLICY("b", 3, 6),
          {"c", .times = {4}},
          {"v", ROLE_LIBRARY, .times = {1}}},
         {"b"},
         1.5,
         true,
         "c"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GroupedRun) grouped = create_grouped_run(cases[i].specs);
        struct unused_capacity_summary summary =
            summarize_unused_capacity(grouped.groups->pdata[0]);
        assert_int_equal(summary.tier_count, cases[i].expected_tiers[1] ? 2 : 1);
        for (size_t j = 0; j < summary.tier_count; j++)
            assert_string_equal(format_series_ids(summary.tiers[j].series),
                                cases[i].expected_tiers[j]);
        const double time_ratio = summary.tiers[summary.tier_count - 1].time_ratio;
        if (cases[i].expected_time_ratio > 0)
            assert_close(time_ratio, cases[i].expected_time_ratio);
        else
            assert_true(isnan(time_ratio));
        assert_string_equal(format_series_id(summary.fastest), "a");
        assert_int_equal(summary.is_fastest_below_tiers, cases[i].is_fastest_below_tiers);
        assert_string_equal(format_series_ids(summary.excluded_series), cases[i].expected_excluded);
        unused_capacity_summary_clear(&summary);
    }
}

TEST(test_single_subject_has_no_unused_capacity_tiers)
{
    g_auto(GroupedRun) grouped = CREATE_GROUPED_RUN(COUNTED_POLICY("a", 2, 25));
    struct unused_capacity_summary summary = summarize_unused_capacity(grouped.groups->pdata[0]);
    assert_int_equal(summary.tier_count, 0);
    unused_capacity_summary_clear(&summary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_tie_criterion_depends_on_cost),
        cmocka_unit_test(test_ranks_workload_by_time),
        cmocka_unit_test(test_mean_excludes_sizes_above_max_size),
        cmocka_unit_test(test_summarizes_unused_capacity),
        cmocka_unit_test(test_single_subject_has_no_unused_capacity_tiers),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
