/* Tests of the grouping of case results into series, and of the values derived from series. */
#include "analysis/metric_extremes.h"
#include "report/sections/series_labels.h"
#include "series_builder.h"

TEST(test_groups_by_workload_and_elem_size)
{
    g_auto(GroupedRun) grouped =
        CREATE_GROUPED_RUN({"b", .sizes = {10, 100}}, {"a", ROLE_LIBRARY}, {"b", .layout = "ring"},
                           {"b", .elem_size = 4}, {"b", .workload = "tree", .elem_size = 24});
    assert_int_equal(grouped.groups->len, 3);
    const struct series_group *appends = series_groups_find_by_workload(grouped.groups, "append");
    assert_int_equal(appends->elem_size, 8);
    assert_false(appends->is_application);
    assert_string_equal(format_series_ids(appends->series), "b b/ring a");

    const struct series *flat = appends->series->pdata[0];
    assert_int_equal(series_find_result(flat, 100)->key.n, 100);
    assert_null(series_find_result(flat, 50));

    const struct series_group *trees = series_groups_find_by_workload(grouped.groups, "tr");
    assert_true(trees->is_application);
    assert_ptr_equal(series_group_find_matching_series(appends, trees->series->pdata[0]), flat);
    assert_null(series_group_find_matching_series(trees, appends->series->pdata[1]));
    assert_null(series_groups_find_by_workload(grouped.groups, "queue"));
}

TEST(test_selects_primary_configs)
{
    static const struct {
        struct series_spec specs[5];
        const char *expected_ids;
    } cases[] = {
        {{{"a"}, {"a", .layout = "ring"}, {"a", .resize_method = "copy"}, {"v", ROLE_LIBRARY}},
         "a"},
        {{{"a", .allocator = "jemalloc"}, {"a"}}, "a"},
        {{{"a", .allocator = "jemalloc"}, {"a", .allocator = "mimalloc"}}, "a/jemalloc"},
        {{{"a", .resize_method = "copy"}, {"v", ROLE_LIBRARY}}, "a/copy"},
        {{{"a", .resize_method = "copy"}, {"a", .resize_method = "pool"}}, ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GroupedRun) grouped = create_grouped_run(cases[i].specs);
        const struct series_group *group = grouped.groups->pdata[0];
        g_autoptr(GPtrArray) primary_series = g_ptr_array_new();
        for (size_t j = 0; j < group->series->len; j++) {
            struct series *series = group->series->pdata[j];
            if (series->is_primary_config)
                g_ptr_array_add(primary_series, series);
        }
        assert_string_equal(format_series_ids(primary_series), cases[i].expected_ids);
    }
}

TEST(test_selects_ranked_sizes)
{
    static const struct {
        struct series_spec specs[4];
        struct size_range expected;
    } cases[] = {
        /* Two of the three series have a time at n = 20, but only one has a time at n = 30. */
        {{{"a", .sizes = {10, 20, 30}, .times = {1, 1, 1}},
          {"b", .sizes = {10, 20, 30}, .times = {1, 1, 0}},
          {"c", .sizes = {10, 20, 30}, .times = {1, 0, 0}}},
         {2, 10, 20}},
        /* Only n = 10 and n = 30 have a case in every series. */
        {{{"a", .sizes = {10, 20, 30}, .times = {1, 1, 1}},
          {"b", .sizes = {10, 20, 30}, .times = {1, 1, 1}},
          {"c", .sizes = {10, 30}, .times = {1, 1}}},
         {2, 10, 30}},
        /* No value of n has a case in every series. */
        {{{"a", .sizes = {10, 20}, .times = {1, 1}},
          {"b", .sizes = {10}, .times = {1}},
          {"c", .sizes = {30}, .times = {1}}},
         {1, 10, 10}},
        /* A non-default resize method does not restrict the sizes. */
        {{{"a", .sizes = {10, 20}, .times = {1, 1}},
          {"a", .resize_method = "copy", .sizes = {20}, .times = {1}}},
         {2, 10, 20}},
        /* A series with a non-default resize method is ranked if it is the only series. */
        {{{"a", .resize_method = "copy", .sizes = {20}, .times = {1}}}, {1, 20, 20}},
        /* No case was timed, so no size is ranked. */
        {{{"a", .sizes = {10}}}, {}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GroupedRun) grouped = create_grouped_run(cases[i].specs);
        const struct size_range actual =
            series_group_get_ranked_range(grouped.groups->pdata[0], NO_SIZE);
        assert_int_equal(actual.count, cases[i].expected.count);
        assert_int_equal(actual.min_n, cases[i].expected.min_n);
        assert_int_equal(actual.max_n, cases[i].expected.max_n);
    }
}

TEST(test_means_cover_only_ranked_sizes)
{
    g_auto(GroupedRun) grouped =
        CREATE_GROUPED_RUN({"a", .sizes = {10, 20, 30}, .times = {2, 1000, 8},
                            .unused_percents = {10, 90, 30}, .has_counters = true},
                           {"b", .sizes = {10, 30}, .times = {1, 1}});
    assert_close(get_series_by_id(&grouped, "a")->mean_time.median, 4);
    assert_close(get_series_by_id(&grouped, "a")->mean_unused_fraction, 0.2);
    assert_true(isnan(get_series_by_id(&grouped, "b")->mean_unused_fraction));
}

TEST(test_ratio_covers_shared_sizes_in_range)
{
    g_auto(GroupedRun) grouped =
        CREATE_GROUPED_RUN({"a", .sizes = {10, 20, 30, 40}, .times = {100, 4, 5, 16}},
                           {"b", .sizes = {10, 20, 30, 40}, .times = {1, 2, 0, 2}});
    const struct series *a = get_series_by_id(&grouped, "a"), *b = get_series_by_id(&grouped, "b");
    const struct series_ratio ratio = series_compute_ratio(a, b, METRIC_NS_PER_OP, 20, NO_SIZE);
    assert_close(ratio.mean, 4);
    assert_close(ratio.min, 2);
    assert_close(ratio.max, 8);
    assert_int_equal(ratio.sizes.count, 2);
    assert_true(isnan(series_compute_ratio(a, nullptr, METRIC_NS_PER_OP, 0, NO_SIZE).mean));
}

TEST(test_metric_extremes_use_largest_size_timed_for_most_series)
{
    g_auto(GroupedRun) grouped =
        CREATE_GROUPED_RUN({"a", .sizes = {10, 20, 30}, .times = {1, 5, 1}},
                           {"b", .sizes = {10, 20, 30}, .times = {1, 3, 1}},
                           {"c", .sizes = {10, 20, 30}, .times = {1, 7, 0}},
                           {"ideal", ROLE_REFERENCE, .sizes = {10, 20, 30}, .times = {1, 1, 1}});
    const struct series_group *group = grouped.groups->pdata[0];
    const struct metric_extremes extremes = find_metric_extremes(group->series, METRIC_NS_PER_OP);
    assert_int_equal(extremes.n, 20);
    assert_string_equal(format_series_id(extremes.range.min_source), "b");
    assert_string_equal(format_series_id(extremes.range.max_source), "c");
}

TEST(test_selects_one_series_per_layout_for_model_counters)
{
    g_auto(GroupedRun) grouped =
        CREATE_GROUPED_RUN({"a"}, {"a", .layout = "ring"}, {"a", .resize_method = "copy"},
                           {"a", .allocator = "jemalloc"});
    g_autoptr(GPtrArray) counted =
        select_distinct_series(grouped.groups->pdata[0], METRIC_REALLOCS);
    g_autoptr(GPtrArray) timed = select_distinct_series(grouped.groups->pdata[0], METRIC_NS_PER_OP);
    assert_string_equal(format_series_ids(counted), "a a/ring");
    assert_int_equal(timed->len, 4);
}

TEST(test_series_label_includes_non_default_axes)
{
    static const struct {
        struct series_spec specs[2];
        const char *expected_label;
    } cases[] = {
        {{{"a"}}, "a"},
        {{{"a", .resize_method = "copy"}}, "a (by copy)"},
        {{{"a", .allocator = "system-4k"}}, "a (system-4k)"},
        {{{"a", .layout = "ring", .resize_method = "pool"}}, "a (ring, pool)"},
        {{{"v", ROLE_LIBRARY, .allocator = "jemalloc"}}, "v (jemalloc)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GroupedRun) grouped = create_grouped_run(cases[i].specs);
        const struct series_group *group = grouped.groups->pdata[0];
        assert_string_equal(format_series_label(group->series->pdata[0]), cases[i].expected_label);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_groups_by_workload_and_elem_size),
        cmocka_unit_test(test_selects_primary_configs),
        cmocka_unit_test(test_selects_ranked_sizes),
        cmocka_unit_test(test_means_cover_only_ranked_sizes),
        cmocka_unit_test(test_ratio_covers_shared_sizes_in_range),
        cmocka_unit_test(test_metric_extremes_use_largest_size_timed_for_most_series),
        cmocka_unit_test(test_selects_one_series_per_layout_for_model_counters),
        cmocka_unit_test(test_series_label_includes_non_default_axes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
