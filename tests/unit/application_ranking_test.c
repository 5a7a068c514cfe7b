/* Tests of the ranking over application workloads, and of the policy recommendation. */
#include "analysis/policy_recommendation.h"
#include "series_builder.h"

TEST(test_mean_weights_each_case_equally)
{
    g_auto(GroupedRun) grouped = CREATE_GROUPED_RUN(
        {"a", .workload = "tree", .sizes = {10, 20}, .times = {1, 1}},
        {"a", .workload = "index", .times = {64}},
        {"b", .workload = "tree", .sizes = {10, 20}, .times = {5, 5}},
        {"b", .workload = "index", .times = {5}}, {"c", .workload = "index", .times = {1}},
        {"a", .workload = "append", .times = {1000}});
    g_autoptr(ApplicationRanking) applications = application_ranking_new(grouped.groups);
    assert_int_equal(applications->cases->len, 3);
    assert_string_equal(format_ranking_ids(applications->overall), "a b");
    assert_close(ranking_get_entry(applications->overall, 0)->value.median, 4);
    assert_string_equal(format_series_ids(applications->overall->excluded_series), "c");
}

TEST(test_omits_workload_on_which_focus_subject_was_skipped)
{
    g_auto(GroupedRun) grouped = CREATE_GROUPED_RUN(
        {"a", .workload = "tree", .times = {2}}, {"a", .workload = "index", .times = {2}},
        {"mine", ROLE_LIBRARY, .is_focus = true, .workload = "tree", .times = {1}},
        {"mine", ROLE_LIBRARY, .workload = "index"});
    g_autoptr(ApplicationRanking) applications = application_ranking_new(grouped.groups);
    assert_int_equal(applications->cases->len, 1);
    assert_string_equal(application_ranking_get_case(applications, 0)->group->workload, "tree");
    assert_string_equal(format_series_ids(applications->skipped_focus_series), "mine");
    assert_string_equal(format_ranking_ids(applications->overall), "mine a");
}

TEST(test_ranking_filters_by_allocator_and_role_and_sorts_by_cost)
{
    g_auto(GroupedRun) grouped = CREATE_GROUPED_RUN(
        {"a", .workload = "tree", .times = {4}, .heaps = {300}},
        {"b", .workload = "tree", .times = {6}, .heaps = {100}},
        {"a", .workload = "tree", .allocator = "jemalloc", .times = {1}},
        {"v", ROLE_LIBRARY, .workload = "tree", .times = {5}},
        {"ideal", ROLE_REFERENCE, .workload = "tree", .times = {2}, .heaps = {1}});
    g_autoptr(ApplicationRanking) applications = application_ranking_new(grouped.groups);
    assert_string_equal(applications->allocator, "system");
    assert_true(applications->has_multiple_allocators);
    static const struct {
        const char *allocator;
        enum ranking_cost cost;
        unsigned role_mask;
        const char *expected_order;
    } cases[] = {
        {"system", COST_TIME, SELECT_POLICIES | SELECT_CONTAINERS, "a v b"},
        {"system", COST_PEAK_HEAP, SELECT_POLICIES | SELECT_CONTAINERS, "b a"},
        {"system", COST_TIME, SELECT_CONTAINERS, "v"},
        {"jemalloc", COST_TIME, SELECT_POLICIES, "a/jemalloc"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Ranking) ranking = application_ranking_select_subjects(
            applications, intern_string(cases[i].allocator), cases[i].cost, cases[i].role_mask);
        assert_string_equal(format_ranking_ids(ranking), cases[i].expected_order);
    }
}

TEST(test_policy_ranking_prefers_flat_unpooled_configs)
{
    static const struct {
        struct series_spec specs[5];
        const char *expected_order;
    } cases[] = {
        {{{"a", .workload = "tree", .times = {4}},
          {"b", .workload = "tree", .times = {3}},
          {"a", .workload = "tree", .layout = "ring", .times = {2}},
          {"a", .workload = "tree", .resize_method = "pool", .times = {1}}},
         "b a"},
        {{{"a", .workload = "tree", .times = {4}},
          {"a", .workload = "tree", .layout = "ring", .times = {2}}},
         "a/ring a"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GroupedRun) grouped = create_grouped_run(cases[i].specs);
        g_autoptr(ApplicationRanking) applications = application_ranking_new(grouped.groups);
        g_autoptr(Ranking) ranking = application_ranking_select_policies(applications, COST_TIME);
        assert_string_equal(format_ranking_ids(ranking), cases[i].expected_order);
    }
}

TEST(test_finds_cases_where_top_ranked_subject_is_slower)
{
    /* "a" has the lowest mean time. It is slower than "b" at n = 20 and 30, and tied at n = 40. */
    g_auto(GroupedRun) grouped = CREATE_GROUPED_RUN(
        {"a", .workload = "tree", .sizes = {10, 20, 30, 40}, .times = {10, 400, 120, 102}},
        {"b", .workload = "tree", .sizes = {10, 20, 30, 40}, .times = {1000, 200, 100, 100},
         .time_spread = 30});
    g_autoptr(ApplicationRanking) applications = application_ranking_new(grouped.groups);
    g_autoptr(GArray) outperformed_cases =
        application_ranking_find_outperformed_cases(applications, applications->overall);
    assert_int_equal(outperformed_cases->len, 2);
    const struct outperformed_case *first =
        &g_array_index(outperformed_cases, struct outperformed_case, 0);
    assert_int_equal(first->application_case->n, 20);
    assert_string_equal(format_series_id(first->lowest_cost_competitor), "b");
    assert_close(first->ratio, 2);
    assert_false(first->has_overlapping_samples);
    assert_true(
        g_array_index(outperformed_cases, struct outperformed_case, 1).has_overlapping_samples);

    const struct series *a = get_series_by_id(&grouped, "a"), *b = get_series_by_id(&grouped, "b");
    const struct application_ratio ratio =
        application_ranking_compute_ratio(applications, a, b, COST_TIME);
    assert_close(ratio.mean, pow(0.01 * 2 * 1.2 * 1.02, 0.25));
    assert_close(ratio.range.min, 0.01);
    assert_close(ratio.worst_ratio, 2);
    assert_int_equal(ratio.worst_case->n, 20);
    assert_null(application_ranking_compute_ratio(applications, a, a, COST_TIME).worst_case);
}

#define TREE_POLICY(name, time, heap)                                \
    {                                                                \
        name, .workload = "tree", .times = {time}, .heaps = { heap } \
    }

TEST(test_recommends_fastest_and_lowest_memory_policies)
{
    /* x2 and x3 grow geometrically, and step grows linearly. An expected "" means NULL. */
    static const struct {
        struct series_spec specs[4];
        const char *fastest, *lowest_memory, *slower_linear, *fastest_container;
        bool is_time_tied;
    } cases[] = {
        {{TREE_POLICY("x2", 12, 80), TREE_POLICY("x3", 10, 100), TREE_POLICY("step", 50, 50)},
         "x3",
         "x2",
         "step",
         "",
         false},
        /* The times of x2 and x3 are tied. */
        {{TREE_POLICY("x2", 10.2, 80), TREE_POLICY("x3", 10, 100)}, "x3", "x2", "", "", true},
        /* The peak heap sizes of x2 and x3 are tied. */
        {{TREE_POLICY("x2", 12, 98), TREE_POLICY("x3", 10, 100)}, "x3", "x3", "", "", true},
        /* A linear policy is never recommended, and is reported only if it is slower than the
         * fastest recommended policy. */
        {{TREE_POLICY("x2", 12, 80), TREE_POLICY("step", 5, 50)}, "x2", "x2", "", "", true},
        /* x3 has no peak heap and is excluded, so x2 has no policy to be compared with. */
        {{TREE_POLICY("x2", 12, 80), TREE_POLICY("x3", 10, 0)}, "", "", "", "", false},
        {{TREE_POLICY("x2", 12, 80),
          TREE_POLICY("x3", 10, 100),
          {"v", ROLE_LIBRARY, .workload = "tree", .times = {1}, .heaps = {1}}},
         "x3",
         "x2",
         "",
         "v",
         false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GroupedRun) grouped = create_grouped_run(cases[i].specs);
        add_growth_steps(grouped.run, "x2", 2, 0, 100000);
        add_growth_steps(grouped.run, "x3", 3, 0, 100000);
        add_growth_steps(grouped.run, "step", 1, 16, 2000);
        g_autoptr(ApplicationRanking) applications = application_ranking_new(grouped.groups);
        const struct series_group *group = grouped.groups->pdata[0];
        struct policy_recommendation actual = recommend_policy(applications, group->series);
        assert_string_equal(format_series_id(actual.fastest), cases[i].fastest);
        assert_string_equal(format_series_id(actual.lowest_memory), cases[i].lowest_memory);
        assert_string_equal(format_series_id(actual.slower_linear), cases[i].slower_linear);
        assert_string_equal(format_series_id(actual.fastest_container), cases[i].fastest_container);
        assert_int_equal(actual.is_time_tied, cases[i].is_time_tied);
        policy_recommendation_clear(&actual);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_mean_weights_each_case_equally),
        cmocka_unit_test(test_omits_workload_on_which_focus_subject_was_skipped),
        cmocka_unit_test(test_ranking_filters_by_allocator_and_role_and_sorts_by_cost),
        cmocka_unit_test(test_policy_ranking_prefers_flat_unpooled_configs),
        cmocka_unit_test(test_finds_cases_where_top_ranked_subject_is_slower),
        cmocka_unit_test(test_recommends_fastest_and_lowest_memory_policies),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
