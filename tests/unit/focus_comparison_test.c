/*
 * Tests the comparison of the focus subject with its competitors, and of policies with reference
 * containers.
 */
#include "analysis/focus_comparison.h"
#include "series_builder.h"

static const struct focus_comparison *get_first_comparison(const GArray *comparisons)
{
    assert_true(comparisons->len > 0);
    return &g_array_index(comparisons, struct focus_comparison, 0);
}

TEST(test_competitor_selection_depends_on_role_and_allocator)
{
    static const struct {
        struct series_spec specs[5];
        const char *expected_competitors;
    } cases[] = {
        {{{"a", .is_focus = true}, {"a", .layout = "ring"}, {"b"}, {"b", .allocator = "jemalloc"}},
         "b"},
        {{{"a", .is_focus = true}, {"b"}, {"ideal", ROLE_REFERENCE}}, "b ideal"},
        {{{"a", .is_focus = true}, {"b"}, {"v", ROLE_LIBRARY}}, "v"},
        {{{"mine", ROLE_LIBRARY, .is_focus = true}, {"b"}, {"v", ROLE_LIBRARY}}, "b v"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GroupedRun) grouped = create_grouped_run(cases[i].specs);
        g_autoptr(GArray) comparisons = focus_comparisons_new(grouped.run, grouped.groups);
        assert_string_equal(format_series_ids(get_first_comparison(comparisons)->competitors),
                            cases[i].expected_competitors);
    }
}

/*
 * "a" is the focus subject, "b" is a competitor, "c" is a competitor with no time at n = 1000 and
 * no peak heap, and "ideal" is a reference.
 */
static const struct series_spec focus_comparison_specs[] = {
    {"a", .is_focus = true, .sizes = {10, 1000}, .times = {100, 102}, .heaps = {10, 40}},
    {"b", .sizes = {10, 1000}, .times = {408, 100}, .heaps = {10, 10}},
    {"c", .sizes = {10, 1000}, .times = {50, 0}},
    {"ideal", ROLE_REFERENCE, .sizes = {10, 1000}, .times = {1, 51}, .heaps = {1, 1}},
    {},
};

TEST(test_speedup_excludes_references_and_incomplete_competitors)
{
    g_auto(GroupedRun) grouped = create_grouped_run(focus_comparison_specs);
    g_autoptr(GArray) comparisons = focus_comparisons_new(grouped.run, grouped.groups);
    g_autoptr(GPtrArray) excluded_series = g_ptr_array_new();
    const struct focus_speedup speedup =
        compute_focus_speedup(get_first_comparison(comparisons), excluded_series);
    assert_string_equal(format_series_id(speedup.competitor), "b");
    assert_string_equal(format_series_ids(excluded_series), "c");
    assert_close(speedup.mean, 2);
    assert_close(speedup.min, 100.0 / 102);
    assert_close(speedup.max, 4.08);
    assert_close(speedup.heap_ratio, 2);
    assert_int_equal(speedup.sizes.count, 2);
}

TEST(test_outperformed_size_requires_min_effect_ratio)
{
    g_auto(GroupedRun) grouped = create_grouped_run(focus_comparison_specs);
    g_autoptr(GArray) comparisons = focus_comparisons_new(grouped.run, grouped.groups);
    g_autoptr(GArray) outperformed_sizes =
        find_outperformed_sizes(get_first_comparison(comparisons), METRIC_NS_PER_OP);
    assert_int_equal(outperformed_sizes->len, 1);
    const struct outperformed_size *outperformed_size =
        &g_array_index(outperformed_sizes, struct outperformed_size, 0);
    assert_int_equal(outperformed_size->n, 10);
    assert_string_equal(format_series_id(outperformed_size->lowest_cost_competitor), "c");
    assert_close(outperformed_size->ratio, 2);
}

TEST(test_reference_is_compared_only_on_time)
{
    g_auto(GroupedRun) grouped = create_grouped_run(focus_comparison_specs);
    g_autoptr(GArray) comparisons = focus_comparisons_new(grouped.run, grouped.groups);
    const struct focus_comparison *comparison = get_first_comparison(comparisons);
    g_autoptr(GPtrArray) time_competitors = select_focus_competitors(comparison, METRIC_NS_PER_OP);
    g_autoptr(GPtrArray) heap_competitors =
        select_focus_competitors(comparison, METRIC_PEAK_HELD_BYTES);
    assert_string_equal(format_series_ids(time_competitors), "b c ideal");
    assert_string_equal(format_series_ids(heap_competitors), "b");
}

TEST(test_reference_comparison_ignores_small_sizes)
{
    g_auto(GroupedRun) grouped = create_grouped_run(focus_comparison_specs);
    const struct subject_id reference =
        case_key_get_subject(get_series_by_id(&grouped, "ideal")->key);
    metadata_ensure_subject(&grouped.run->metadata, reference)->model_policy = intern_string("a");
    g_autoptr(GArray) comparisons = compare_policies_with_references(grouped.groups->pdata[0]);
    assert_int_equal(comparisons->len, 1);
    const struct reference_comparison *comparison =
        &g_array_index(comparisons, struct reference_comparison, 0);
    assert_string_equal(format_series_id(comparison->policy), "a");
    assert_close(comparison->time_ratio.max, 2);
}

TEST(test_application_speedups_cover_fastest_and_primary_configs)
{
    g_auto(GroupedRun) grouped =
        CREATE_GROUPED_RUN({"a", .is_focus = true, .workload = "tree", .times = {4}},
                           {"a", .workload = "tree", .resize_method = "pool", .times = {2}},
                           {"a", .workload = "tree", .layout = "ring", .times = {3}},
                           {"b", .workload = "tree", .times = {1}},
                           {"v", ROLE_LIBRARY, .workload = "tree", .times = {8}},
                           {"a", .workload = "tree", .allocator = "jemalloc", .times = {5}},
                           {"b", .workload = "tree", .allocator = "jemalloc", .times = {15}});
    static const struct {
        const char *focus, *competitor;
        double mean;
    } expected[] = {{"a/pool", "v", 4}, {"a", "v", 2}, {"a/jemalloc", "b/jemalloc", 3}};
    g_autoptr(ApplicationRanking) applications = application_ranking_new(grouped.groups);
    g_autoptr(GArray) speedups = compute_overall_speedups(applications);
    assert_int_equal(speedups->len, G_N_ELEMENTS(expected));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        const struct focus_speedup *speedup = &g_array_index(speedups, struct focus_speedup, i);
        assert_string_equal(format_series_id(speedup->focus), expected[i].focus);
        assert_string_equal(format_series_id(speedup->competitor), expected[i].competitor);
        assert_close(speedup->mean, expected[i].mean);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_competitor_selection_depends_on_role_and_allocator),
        cmocka_unit_test(test_speedup_excludes_references_and_incomplete_competitors),
        cmocka_unit_test(test_outperformed_size_requires_min_effect_ratio),
        cmocka_unit_test(test_reference_is_compared_only_on_time),
        cmocka_unit_test(test_reference_comparison_ignores_small_sizes),
        cmocka_unit_test(test_application_speedups_cover_fastest_and_primary_configs),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
