/* Tests the recommendations of `growbench tune`: policies and inline capacities. */
#include "analysis/inline_capacity.h"
#include "analysis/tuning.h"
#include "run_builder.h"
#include "unit.h"

static void add_frontier_policy(struct run *run, const char *spec)
{
    const struct tuned_policy policy = {.spec = intern_string(spec), .expression = ""};
    g_array_append_val(run->metadata.tuning.frontier_policies, policy);
}

/*
 * Adds to `run` a case result for `key` with 10 resizes, `unused_percent` percent unused capacity
 * and the time sample `time_ns`. Omits the sample if `time_ns` is 0.
 */
static struct case_result *add_tuning_case(struct run *run, struct case_key key, double time_ns,
                                           unsigned unused_percent)
{
    struct case_result *result = add_case_result(run, key);
    if (time_ns > 0)
        case_result_add_sample(result, SIDE_HEAD, METRIC_NS_PER_OP, time_ns);
    set_model_counter(result, SIDE_HEAD, METRIC_MEAN_WASTED_BYTES, unused_percent);
    set_model_counter(result, SIDE_HEAD, METRIC_MEAN_LIVE_BYTES, 100 - unused_percent);
    set_model_counter(result, SIDE_HEAD, METRIC_REALLOCS, 10);
    return result;
}

/* Adds the frontier policy `spec` to `run`, with one append case. */
static void add_timed_policy(struct run *run, const char *spec, double time_ns,
                             unsigned unused_percent)
{
    add_frontier_policy(run, spec);
    add_tuning_case(run, make_policy_key(spec, "append", 1), time_ns, unused_percent);
}

static const char *get_selected_policy_spec(struct recommended_candidate choice)
{
    return choice.candidate ? choice.candidate->spec : "";
}

TEST(test_mean_time_excludes_cases_missing_for_any_candidate)
{
    g_autoptr(Run) run = create_run(RUN_KIND_TUNE);
    add_frontier_policy(run, "x");
    add_frontier_policy(run, "y");
    add_tuning_case(run, make_policy_key("x", "append", 1), 2, 10);
    add_tuning_case(run, make_policy_key("x", "append", 2), 8, 20);
    add_tuning_case(run, make_policy_key("x", "append", 3), 1000, 30);
    add_tuning_case(run, make_policy_key("y", "append", 1), 3, 40);
    add_tuning_case(run, make_policy_key("y", "append", 2), 3, 40);
    add_tuning_case(run, make_policy_key("y", "append", 3), 0, 40);

    g_auto(TuningRecommendation) policies = recommend_tuned_policies(run);
    const struct tuning_candidate *candidate = get_tuning_candidate(policies.candidates, 0);
    assert_close(candidate->time.median, 4);
    assert_close(candidate->unused_fraction, 0.3); /* The counters include every case. */
    assert_close(candidate->realloc_count, 30);
    assert_int_equal(policies.excluded_cases->len, 1);
    const struct case_result *excluded_case = policies.excluded_cases->pdata[0];
    assert_int_equal(excluded_case->key.n, 3);
}

TEST(test_frontier_requires_three_percent_speedup_for_more_unused_capacity)
{
    static const struct {
        const char *spec;
        double time_ns;
        unsigned unused_percent;
        bool is_on_frontier, is_tied_with_fastest, is_tied_with_lowest_memory;
    } expected[] = {
        {"smallest", 200, 5, true, false, false},    {"same-memory", 210, 5, false, false, true},
        {"dominated", 300, 10, false, false, false}, {"knee", 100, 20, true, true, false},
        {"fastest", 99, 40, false, false, false},
    };
    g_autoptr(Run) run = create_run(RUN_KIND_TUNE);
    for (size_t i = G_N_ELEMENTS(expected); i--;)
        add_timed_policy(run, expected[i].spec, expected[i].time_ns, expected[i].unused_percent);

    g_auto(TuningRecommendation) policies = recommend_tuned_policies(run);
    assert_string_equal(get_selected_policy_spec(policies.fastest), "fastest");
    assert_null(policies.fastest.worst_case);
    assert_string_equal(policies.lowest_memory->spec, "smallest");
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        const struct tuning_candidate *candidate = get_tuning_candidate(policies.candidates, i);
        assert_string_equal(candidate->spec, expected[i].spec);
        assert_int_equal(candidate->is_on_frontier, expected[i].is_on_frontier);
        assert_int_equal(candidate->is_tied_with_fastest, expected[i].is_tied_with_fastest);
        assert_int_equal(candidate->is_tied_with_lowest_memory,
                         expected[i].is_tied_with_lowest_memory);
    }
}

TEST(test_finds_worst_case_of_fastest_policy)
{
    g_autoptr(Run) run = create_run(RUN_KIND_TUNE);
    add_timed_policy(run, "fastest", 1, 10);
    add_timed_policy(run, "other", 100, 20);
    add_tuning_case(run, make_policy_key("fastest", "index", 1), 150, 10);
    add_tuning_case(run, make_policy_key("other", "index", 1), 100, 20);
    add_tuning_case(run, make_policy_key("fastest", "strings", 1), 300, 10);
    const struct case_result *expected =
        add_tuning_case(run, make_policy_key("other", "strings", 1), 100, 20);

    g_auto(TuningRecommendation) policies = recommend_tuned_policies(run);
    assert_string_equal(get_selected_policy_spec(policies.fastest), "fastest");
    assert_ptr_equal(policies.fastest.worst_case, expected);
    assert_close(policies.fastest.worst_time_ratio, 3);
}

TEST(test_finds_alternatives_to_current_policy)
{
    static const struct {
        double time_ns;
        unsigned unused_percent;
        const char *expected_faster, *expected_lower_memory;
    } cases[] = {
        {300, 50, "large", "small"},
        {300, 30, "medium", "small"},
        {150, 20, "medium", ""},
        {99, 30, "", "medium"},
        {96, 30, "", ""},
        {900, 1, "", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_run(RUN_KIND_TUNE);
        add_timed_policy(run, "small", 200, 5);
        add_timed_policy(run, "medium", 100, 20);
        add_timed_policy(run, "large", 50, 40);
        string_set_add_member(run->metadata.tuning.current_specs, "current");
        add_tuning_case(run, make_policy_key("current", "append", 1), cases[i].time_ns,
                        cases[i].unused_percent);

        g_auto(TuningRecommendation) policies = recommend_tuned_policies(run);
        assert_string_equal(policies.lowest_memory->spec, "small");
        assert_int_equal(policies.alternatives->len, 1);
        const struct tuning_alternatives *alternatives =
            &g_array_index(policies.alternatives, struct tuning_alternatives, 0);
        assert_false(alternatives->current->is_on_frontier);
        assert_string_equal(get_selected_policy_spec(alternatives->faster),
                            cases[i].expected_faster);
        assert_string_equal(get_selected_policy_spec(alternatives->lower_memory),
                            cases[i].expected_lower_memory);
        assert_null(alternatives->current_resize_method);
    }
}

TEST(test_matches_cases_across_default_resize_methods)
{
    g_autoptr(Run) run = create_run(RUN_KIND_TUNE);
    run->metadata.uses_default_resize_methods = true;
    add_timed_policy(run, "found", 100, 20);
    string_set_add_member(run->metadata.tuning.current_specs, "go");
    struct case_key key = make_policy_key("go", "append", 1);
    key.resize_method = intern_string("copy");
    metadata_ensure_subject(&run->metadata, case_key_get_subject(&key))->default_resize_method =
        key.resize_method;
    add_tuning_case(run, key, 300, 20);

    g_auto(TuningRecommendation) policies = recommend_tuned_policies(run);
    const struct tuning_alternatives *alternatives =
        &g_array_index(policies.alternatives, struct tuning_alternatives, 0);
    assert_close(alternatives->current->time.median, 300);
    assert_string_equal(alternatives->current_resize_method, "copy");
    assert_string_equal(alternatives->search_resize_method, "realloc");
}

/* If a trace's call site resizes by copy, "copy" overrides a policy's default of "realloc". */
TEST(test_reports_resize_methods_that_were_measured)
{
    static const struct {
        const char *current_method, *expected_current, *expected_search;
    } cases[] = {{"tiered", "tiered", "copy"}, {"copy", nullptr, nullptr}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_run(RUN_KIND_TUNE);
        run->metadata.uses_default_resize_methods = true;
        const struct tuned_policy found = {intern_string("found"), ""};
        g_array_append_val(run->metadata.tuning.frontier_policies, found);
        struct case_key key = make_policy_key("found", "trace:site.csv", NO_SIZE);
        key.resize_method = intern_string("copy");
        add_tuning_case(run, key, 100, 20);

        string_set_add_member(run->metadata.tuning.current_specs, "current");
        key.subject = intern_string("current");
        key.resize_method = intern_string(cases[i].current_method);
        metadata_ensure_subject(&run->metadata, case_key_get_subject(&key))->default_resize_method =
            key.resize_method;
        add_tuning_case(run, key, 300, 20);

        g_auto(TuningRecommendation) policies = recommend_tuned_policies(run);
        const struct tuning_alternatives *alternatives =
            &g_array_index(policies.alternatives, struct tuning_alternatives, 0);
        assert_int_equal(g_strcmp0(alternatives->current_resize_method, cases[i].expected_current),
                         0);
        assert_int_equal(g_strcmp0(alternatives->search_resize_method, cases[i].expected_search),
                         0);
    }
}

TEST(test_recommends_smallest_inline_capacity_tied_with_fastest)
{
    static const char *const layouts[] = {"inline:0", "inline:4", "inline:16"};
    static const struct {
        double time_ns[3], heap_bytes[3]; /* Indexed by layout; 0 omits the metric. */
        const char *expected_fastest, *expected_lowest_memory;
    } cases[] = {
        {{100, 51, 50}, {900, 500, 700}, "inline:4", "inline:4"},
        {{100, 60, 50}, {400, 500, 700}, "inline:16", "inline:0"},
        {{100, 99, 98}, {0, 0, 0}, "inline:0", ""},
        {{100, 0, 50}, {900, 500, 700}, "", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_run(RUN_KIND_TUNE);
        run->metadata.tuning.inline_policy = intern_string("doubling");
        for (size_t j = G_N_ELEMENTS(layouts); j--;) {
            struct case_key key = make_policy_key("doubling", "tree", 1);
            key.layout = intern_string(layouts[j]);
            struct case_result *result = add_tuning_case(run, key, cases[i].time_ns[j], 0);
            if (cases[i].heap_bytes[j] > 0)
                case_result_add_sample(result, SIDE_HEAD, METRIC_PEAK_HELD_BYTES,
                                       cases[i].heap_bytes[j]);
        }

        g_auto(InlineRecommendation) actual = recommend_inline_capacity(run);
        assert_string_equal(actual.fastest ? actual.fastest->layout : "",
                            cases[i].expected_fastest);
        assert_string_equal(actual.lowest_memory ? actual.lowest_memory->layout : "",
                            cases[i].expected_lowest_memory);
    }
}

TEST(test_policy_means_exclude_inline_capacity_cases)
{
    g_autoptr(Run) run = create_run(RUN_KIND_TUNE);
    add_timed_policy(run, "found", 100, 20);
    struct case_key key = make_policy_key("found", "append", 1);
    key.layout = intern_string("inline:4");
    add_tuning_case(run, key, 1, 90);
    run->metadata.tuning.inline_policy = key.subject;

    g_auto(TuningRecommendation) policies = recommend_tuned_policies(run);
    assert_close(get_tuning_candidate(policies.candidates, 0)->time.median, 100);
    assert_close(get_tuning_candidate(policies.candidates, 0)->unused_fraction, 0.2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_mean_time_excludes_cases_missing_for_any_candidate),
        cmocka_unit_test(test_frontier_requires_three_percent_speedup_for_more_unused_capacity),
        cmocka_unit_test(test_finds_worst_case_of_fastest_policy),
        cmocka_unit_test(test_finds_alternatives_to_current_policy),
        cmocka_unit_test(test_matches_cases_across_default_resize_methods),
        cmocka_unit_test(test_reports_resize_methods_that_were_measured),
        cmocka_unit_test(test_recommends_smallest_inline_capacity_tied_with_fastest),
        cmocka_unit_test(test_policy_means_exclude_inline_capacity_cases),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
