#include "analysis/change_selection.h"
#include "analysis/profile_assessment.h"
#include "unit.h"

#include "run_builder.h"

constexpr int MIB = 1 << 20;

/* Returns a profile with 1,000 ms of CPU time, a peak RSS of 100 MiB and no call sites. */
static struct profile create_profile(void)
{
    return (struct profile){.cpu_ms = 1000,
                            .peak_rss_bytes = 100 * MIB,
                            .warnings = g_ptr_array_new(),
                            .call_sites = call_sites_new()};
}

/*
 * Appends a call site with no limitations to `profile->call_sites`. The returned pointer is valid
 * until the next append.
 */
static struct call_site *add_call_site(struct profile *profile)
{
    const struct call_site call_site = {
        .arrays = 1,
        .trace = "trace.csv",
        .guessed = "",
        .file_without_lines = "",
        .source = {.location = "", .function_name = "", .library_location = ""},
        .changes = g_array_new(false, false, sizeof(struct call_site_change))};
    g_array_append_val(profile->call_sites, call_site);
    return &g_array_index(profile->call_sites, struct call_site, profile->call_sites->len - 1);
}

static void add_call_site_change(struct call_site *call_site, struct call_site_change change)
{
    g_array_append_val(call_site->changes, change);
}

static struct call_site *add_call_site_with_time_saving(struct profile *profile, double saved_ms)
{
    struct call_site *call_site = add_call_site(profile);
    add_call_site_change(call_site,
                         (struct call_site_change){.kind = CHANGE_FACTOR, .saved_ms = saved_ms});
    return call_site;
}

static void test_recommendation_requires_relative_and_absolute_saving(void **)
{
    static const struct {
        double cpu_ms, peak_rss_mib, saved_ms, saved_mib;
        size_t expected_count;
    } cases[] = {
        {1000, 100, 20, 0, 1},   /* Saves exactly 2% of `cpu_ms`. */
        {1000, 100, 19, 0, 0},   /* Saves less than 2% of `cpu_ms`. */
        {1000, 100, 0, 2, 1},    /* Saves exactly 2% of `peak_rss_mib`. */
        {1000, 100, 11, 1, 1},   /* The time and memory fractions sum to 2.1%. */
        {1000, 100, 100, -9, 0}, /* A 9% memory increase offsets the 10% time saving. */
        {10, 100, 0.9, 0, 0},    /* Saves 9% of `cpu_ms`, but less than 1 ms. */
        {1000, 10, 0, 0.9, 0},   /* Saves 9% of `peak_rss_mib`, but less than 1 MiB. */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Profile) profile = create_profile();
        profile.cpu_ms = cases[i].cpu_ms;
        profile.peak_rss_bytes = (uint64_t)(cases[i].peak_rss_mib * MIB);
        add_call_site_change(
            add_call_site(&profile),
            (struct call_site_change){.saved_ms = cases[i].saved_ms,
                                      .saved_resident_bytes = cases[i].saved_mib * MIB});
        assert_int_equal(assess_profile(&profile).actionable_count, cases[i].expected_count);
    }
}

static void test_reserve_or_inline_change_requires_twice_the_saving(void **)
{
    static const struct {
        double factor_ms;
        enum change_kind other_kind;
        double other_ms;
        enum change_kind expected_kind;
    } cases[] = {
        {100, CHANGE_RESERVE, 190, CHANGE_FACTOR},
        {100, CHANGE_RESERVE, 210, CHANGE_RESERVE},
        {100, CHANGE_INLINE, 190, CHANGE_FACTOR},
        {100, CHANGE_INLINE, 210, CHANGE_INLINE},
        {100, CHANGE_INITIAL_CAPACITY, 101, CHANGE_INITIAL_CAPACITY},
        {19, CHANGE_RESERVE, 21, CHANGE_RESERVE}, /* Only CHANGE_RESERVE saves at least 2%. */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Profile) profile = create_profile();
        struct call_site *call_site = add_call_site_with_time_saving(&profile, cases[i].factor_ms);
        add_call_site_change(call_site, (struct call_site_change){.kind = cases[i].other_kind,
                                                                  .saved_ms = cases[i].other_ms});
        assert_int_equal(call_site_find_best_change(call_site, &profile)->kind,
                         cases[i].expected_kind);
    }
}

static void test_nonresident_bytes_affect_ranking_but_not_savings_threshold(void **)
{
    g_auto(Profile) profile = create_profile();
    struct call_site *call_site = add_call_site_with_time_saving(&profile, 5);
    add_call_site_change(call_site, (struct call_site_change){.kind = CHANGE_INITIAL_CAPACITY,
                                                              .saved_heap_bytes = 64 * MIB});
    assert_int_equal(call_site_find_best_change(call_site, &profile)->kind,
                     CHANGE_INITIAL_CAPACITY);
    assert_int_equal(assess_profile(&profile).actionable_count, 0);
}

static void test_growth_factor_of_standard_library_is_not_recommended(void **)
{
    g_auto(Profile) profile = create_profile();
    struct call_site *call_site = add_call_site_with_time_saving(&profile, 500);
    call_site->is_in_library = true;
    assert_null(call_site_find_best_change(call_site, &profile));
    assert_null(call_site_find_best_change_in(call_site, &profile, 1U << CHANGE_RESERVE));
    assert_close(call_site_find_best_change_in(call_site, &profile, 1U << CHANGE_FACTOR)->saved_ms,
                 500);

    add_call_site_change(call_site,
                         (struct call_site_change){.kind = CHANGE_RESERVE, .saved_ms = 1});
    assert_int_equal(call_site_find_best_change(call_site, &profile)->kind, CHANGE_RESERVE);
}

static size_t get_call_site_index(const struct profile *profile,
                                  const struct recommendation *recommendation)
{
    return (size_t)(recommendation->call_site - profile_get_call_site(profile, 0));
}

static void test_lists_eight_largest_savings_in_descending_order(void **)
{
    static const double savings_ms[] = {30, 5, 90, 40, 90, 21, 22, 23, 24, 25, 26};
    static const size_t expected_indices[] = {2, 4, 3, 0, 10, 9, 8, 7};
    g_auto(Profile) profile = create_profile();
    for (size_t i = 0; i < G_N_ELEMENTS(savings_ms); i++)
        add_call_site_with_time_saving(&profile, savings_ms[i]);
    const struct profile_assessment assessment = assess_profile(&profile);
    assert_int_equal(assessment.actionable_count, 10);
    assert_int_equal(assessment.unlisted_count, 2);
    assert_int_equal(assessment.listed_count, G_N_ELEMENTS(expected_indices));
    for (size_t i = 0; i < G_N_ELEMENTS(expected_indices); i++)
        assert_int_equal(get_call_site_index(&profile, &assessment.recommendations[i]),
                         expected_indices[i]);
}

static void test_lists_three_quadratic_call_sites_below_threshold_last(void **)
{
    static const size_t expected_indices[] = {6, 1, 2, 3};
    g_auto(Profile) profile = create_profile();
    add_call_site(&profile);
    add_call_site_with_time_saving(&profile, 5)->is_quadratic = true;
    for (size_t i = 0; i < 4; i++)
        add_call_site(&profile)->is_quadratic = true;
    add_call_site_with_time_saving(&profile, 100)->is_quadratic = true;
    const struct profile_assessment assessment = assess_profile(&profile);
    assert_int_equal(assessment.actionable_count, 1);
    assert_int_equal(assessment.listed_count, G_N_ELEMENTS(expected_indices));
    assert_int_equal(assessment.unlisted_count, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(expected_indices); i++)
        assert_int_equal(get_call_site_index(&profile, &assessment.recommendations[i]),
                         expected_indices[i]);
    assert_non_null(assessment.recommendations[1].change);
    assert_null(assessment.recommendations[2].change);
}

static void test_costly_quadratic_growth_without_change_is_actionable(void **)
{
    g_auto(Profile) profile = create_profile();
    struct call_site *call_site = add_call_site(&profile);
    call_site->is_quadratic = true;
    call_site->ms = 500;
    assert_int_equal(assess_profile(&profile).verdict, PROFILE_HAS_ACTIONABLE_CHANGE);
}

static void test_diagnosis_is_costliest_significant_cost(void **)
{
    static const struct {
        double shift_ms, resize_ms, unused_mib;
        bool is_quadratic;
        enum diagnosis expected;
    } cases[] = {
        {0.9, 0.9, 0.9, false, DIAGNOSIS_NONE},
        {NAN, 0, 0, false, DIAGNOSIS_NONE},
        {NAN, 1, 0, false, DIAGNOSIS_FREQUENT_GROWTH},
        {0, 1, 0.9, false, DIAGNOSIS_FREQUENT_GROWTH}, /* The larger share is not significant. */
        {30, 20, 1, true, DIAGNOSIS_ELEMENT_SHIFT},
        {10, 20, 1, true, DIAGNOSIS_QUADRATIC_GROWTH},
        {0.5, 0, 0.5, true, DIAGNOSIS_QUADRATIC_GROWTH},
        {10, 20, 3, true, DIAGNOSIS_UNUSED_CAPACITY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Profile) profile = create_profile();
        struct call_site *call_site = add_call_site(&profile);
        call_site->shifts.avoidable_ms = cases[i].shift_ms;
        call_site->ms = cases[i].resize_ms;
        call_site->peak_wasted_bytes = (uint64_t)(cases[i].unused_mib * MIB);
        call_site->is_quadratic = cases[i].is_quadratic;
        assert_int_equal(diagnose_call_site(call_site, &profile), cases[i].expected);
    }
}

static void test_offers_only_changes_that_container_allows(void **)
{
    constexpr unsigned DEQUE = 1U << CHANGE_DEQUE;
    constexpr unsigned JOIN = 1U << CHANGE_JOIN;
    constexpr unsigned ALL_BUT_FACTOR = ALL_CHANGE_KINDS & ~(1U << CHANGE_FACTOR);
    static const struct {
        enum source_language language;
        enum container_type container;
        unsigned expected_mask;
    } cases[] = {
        {LANGUAGE_C, CONTAINER_UNKNOWN, ALL_CHANGE_KINDS},
        {LANGUAGE_CXX, CONTAINER_STD_VECTOR, ALL_BUT_FACTOR},
        {LANGUAGE_CXX, CONTAINER_STD_DEQUE, 0},
        {LANGUAGE_RUST, CONTAINER_RUST_STRING, ALL_BUT_FACTOR},
        {LANGUAGE_PYTHON, CONTAINER_UNKNOWN, 0},
        {LANGUAGE_PYTHON, CONTAINER_PYTHON_LIST, DEQUE | JOIN | 1U << CHANGE_SHRINK_TO_FIT},
        {LANGUAGE_PYTHON, CONTAINER_PYTHON_STR, JOIN},
        {LANGUAGE_PYTHON, CONTAINER_PYTHON_BYTES, JOIN},
        {LANGUAGE_PYTHON, CONTAINER_PYTHON_BYTEARRAY, DEQUE},
        {LANGUAGE_PYTHON, CONTAINER_PYTHON_ARRAY, DEQUE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Profile) profile = create_profile();
        struct call_site *call_site = add_call_site(&profile);
        call_site->source.language = cases[i].language;
        call_site->source.container = cases[i].container;
        call_site->shifts.dominant_op = SHIFT_HEAD_POP;
        assert_int_equal(call_site_get_offered_change_kinds(call_site), cases[i].expected_mask);
    }
}

static void test_reserve_that_causes_quadratic_growth_is_removed(void **)
{
    g_auto(Profile) profile = create_profile();
    struct call_site *call_site = add_call_site(&profile);
    call_site->source.container = CONTAINER_STD_VECTOR;
    call_site->is_quadratic = true;
    add_call_site_change(call_site,
                         (struct call_site_change){.kind = CHANGE_RESERVE, .saved_ms = 500});
    assert_int_equal(call_site_find_best_change(call_site, &profile)->kind, CHANGE_RESERVE);
    add_call_site_change(call_site,
                         (struct call_site_change){.kind = CHANGE_REMOVE_RESERVE, .saved_ms = 30});
    assert_int_equal(call_site_find_best_change(call_site, &profile)->kind, CHANGE_REMOVE_RESERVE);
}

static void test_sums_call_sites_of_one_source_line_before_threshold(void **)
{
    static const struct {
        const char *location, *function_name, *library_location;
        enum container_type container;
        double value;
        size_t expected_count;
    } cases[] = {
        {"a.c:1", "f", "", CONTAINER_UNKNOWN, 8, 1},
        {"a.c:2", "f", "", CONTAINER_UNKNOWN, 8, 0},
        {"a.c:1", "g", "", CONTAINER_UNKNOWN, 8, 0},
        {"a.c:1", "f", "queue.py:1", CONTAINER_UNKNOWN, 8, 0},
        {"a.c:1", "f", "", CONTAINER_STD_VECTOR, 8, 0},
        {"a.c:1", "f", "", CONTAINER_UNKNOWN, 16, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Profile) profile = create_profile();
        struct call_site_change change = {
            .kind = CHANGE_INITIAL_CAPACITY, .value = 8, .saved_ms = 15};
        struct call_site *call_site = add_call_site(&profile);
        call_site->source = (struct call_site_source){
            .location = "a.c:1", .function_name = "f", .library_location = ""};
        add_call_site_change(call_site, change);
        call_site = add_call_site(&profile);
        call_site->source = (struct call_site_source){.location = cases[i].location,
                                                      .function_name = cases[i].function_name,
                                                      .library_location = cases[i].library_location,
                                                      .container = cases[i].container};
        change.value = cases[i].value;
        add_call_site_change(call_site, change);
        const struct profile_assessment assessment = assess_profile(&profile);
        assert_int_equal(assessment.listed_count, cases[i].expected_count);
        if (assessment.listed_count) {
            assert_close(assessment.recommendations[0].saved_ms, 30);
            assert_close(assessment.recommendations[0].array_count, 2);
        }
    }
}

static void test_call_sites_without_source_location_are_not_summed(void **)
{
    g_auto(Profile) profile = create_profile();
    add_call_site_with_time_saving(&profile, 15);
    add_call_site_with_time_saving(&profile, 15);
    assert_int_equal(assess_profile(&profile).listed_count, 0);
}

static void test_costly_shifts_are_reported_with_deque_only_at_head(void **)
{
    static const struct {
        enum shift_op op;
        double avoidable_ms;
        size_t expected_count;
        bool expects_change;
    } cases[] = {
        {SHIFT_HEAD_POP, 500, 1, true}, {SHIFT_HEAD_INSERT, 500, 1, true},
        {SHIFT_INSERT, 500, 1, false},  {SHIFT_REMOVAL, 500, 1, false},
        {SHIFT_HEAD_POP, 19, 0, false}, {SHIFT_REMOVAL, 19, 0, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Profile) profile = create_profile();
        struct call_site *call_site = add_call_site_with_time_saving(&profile, 1);
        call_site->shifts = (struct call_site_shifts){
            .ms = 600, .avoidable_ms = cases[i].avoidable_ms, .dominant_op = cases[i].op};
        add_call_site_change(
            call_site,
            (struct call_site_change){.kind = CHANGE_DEQUE, .saved_ms = cases[i].avoidable_ms});
        const struct profile_assessment assessment = assess_profile(&profile);
        assert_int_equal(assessment.listed_count, cases[i].expected_count);
        if (assessment.listed_count) {
            assert_int_equal(assessment.recommendations[0].diagnosis, DIAGNOSIS_ELEMENT_SHIFT);
            assert_int_equal(assessment.recommendations[0].change != nullptr,
                             cases[i].expects_change);
            assert_close(assessment.recommendations[0].saved_ms, 500);
        }
    }
}

static void test_trace_with_shifts_is_not_mismatched(void **)
{
    g_auto(Profile) profile = create_profile();
    for (size_t array_count = 0; array_count < 2; array_count++) {
        struct call_site *call_site = add_call_site(&profile);
        call_site->arrays = array_count;
        call_site->trace_reallocs = 5;
        call_site->shifts.count = array_count ? 1 : NAN;
    }
    assert_int_equal(assess_profile(&profile).limitations.mismatched_trace_count, 0);
}

static void test_verdict_follows_precedence_order(void **)
{
    g_auto(Profile) profile = create_profile();
    assert_int_equal(assess_profile(&profile).verdict, PROFILE_NO_CALL_SITES);
    g_ptr_array_add(profile.warnings, "warning");
    assert_int_equal(assess_profile(&profile).verdict, PROFILE_NO_DATA);
    g_ptr_array_set_size(profile.warnings, 0);

    add_call_site_with_time_saving(&profile, 1);
    assert_int_equal(assess_profile(&profile).verdict, PROFILE_NO_ACTIONABLE_CHANGE);
    add_call_site(&profile)->is_quadratic = true;
    assert_int_equal(assess_profile(&profile).verdict, PROFILE_HAS_QUADRATIC_CALL_SITE);
    g_ptr_array_add(profile.warnings, "warning");
    assert_int_equal(assess_profile(&profile).verdict, PROFILE_INCOMPLETE);
    add_call_site_with_time_saving(&profile, 100);
    assert_int_equal(assess_profile(&profile).verdict, PROFILE_HAS_ACTIONABLE_CHANGE);
}

static void test_detects_concatenation_from_array_count_and_size(void **)
{
    static const struct {
        uint64_t array_count, resize_count, moved_bytes_per_array;
        bool expected;
    } cases[] = {{1000, 2000, 4096, true},
                 {999, 1998, 4096, false},
                 {1000, 3000, 4096, false},
                 {1000, 2000, 4095, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Profile) profile = create_profile();
        struct call_site *call_site = add_call_site_with_time_saving(&profile, 100);
        call_site->arrays = cases[i].array_count;
        call_site->reallocs = cases[i].resize_count;
        call_site->moved_bytes = cases[i].array_count * cases[i].moved_bytes_per_array;
        assert_int_equal(assess_profile(&profile).recommendations[0].is_likely_concatenation,
                         cases[i].expected);
    }
}

static void test_total_resize_time_is_limited_to_cpu_time(void **)
{
    g_auto(Profile) profile = create_profile();
    for (size_t i = 0; i < 2; i++) {
        struct call_site *call_site = add_call_site(&profile);
        call_site->ms = 400;
        call_site->peak_wasted_bytes = 100;
    }
    assert_close(assess_profile(&profile).totals.resize_ms, 800);
    assert_close(assess_profile(&profile).totals.peak_unused_bytes, 200);
    add_call_site(&profile)->ms = 400;
    assert_close(assess_profile(&profile).totals.resize_ms, 1000);
}

static void test_counts_each_kind_of_limitation(void **)
{
    g_auto(Profile) profile = create_profile();
    add_call_site(&profile)->unfinished_arrays = 3;
    add_call_site(&profile)->unfinished_arrays = 4;
    add_call_site(&profile)->estimated_arrays = 5;
    add_call_site(&profile)->guessed = "pops";
    add_call_site(&profile)->trace = "";
    add_call_site(&profile)->trace_reallocs = 1;
    struct call_site *sampled_call_site = add_call_site(&profile);
    sampled_call_site->is_sample = true;
    sampled_call_site->trace_reallocs = 1; /* May differ from `reallocs` in a sampled trace. */

    const struct profile_limitations limitations = assess_profile(&profile).limitations;
    assert_int_equal(limitations.unfinished_array_count, 7);
    assert_int_equal(limitations.estimated_array_count, 5);
    assert_int_equal(limitations.guessed_trace_count, 1);
    assert_int_equal(limitations.missing_trace_count, 1);
    assert_int_equal(limitations.mismatched_trace_count, 1);
    assert_int_equal(limitations.sampled_trace_count, 1);
    assert_null(limitations.files_without_lines[0]);
}

static void test_lists_distinct_files_without_line_info_for_primary_call_sites(void **)
{
    static const char *const file_names[] = {"a", "", "a", "", "", "", "", "b", "c"};
    g_auto(Profile) profile = create_profile();
    for (size_t i = 0; i < G_N_ELEMENTS(file_names); i++)
        add_call_site(&profile)->file_without_lines = file_names[i];
    const struct profile_limitations limitations = assess_profile(&profile).limitations;
    assert_string_equal(limitations.files_without_lines[0], "a");
    assert_string_equal(limitations.files_without_lines[1], "b");
    assert_null(limitations.files_without_lines[2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_recommendation_requires_relative_and_absolute_saving),
        cmocka_unit_test(test_reserve_or_inline_change_requires_twice_the_saving),
        cmocka_unit_test(test_nonresident_bytes_affect_ranking_but_not_savings_threshold),
        cmocka_unit_test(test_growth_factor_of_standard_library_is_not_recommended),
        cmocka_unit_test(test_lists_eight_largest_savings_in_descending_order),
        cmocka_unit_test(test_lists_three_quadratic_call_sites_below_threshold_last),
        cmocka_unit_test(test_costly_quadratic_growth_without_change_is_actionable),
        cmocka_unit_test(test_diagnosis_is_costliest_significant_cost),
        cmocka_unit_test(test_offers_only_changes_that_container_allows),
        cmocka_unit_test(test_reserve_that_causes_quadratic_growth_is_removed),
        cmocka_unit_test(test_sums_call_sites_of_one_source_line_before_threshold),
        cmocka_unit_test(test_call_sites_without_source_location_are_not_summed),
        cmocka_unit_test(test_costly_shifts_are_reported_with_deque_only_at_head),
        cmocka_unit_test(test_trace_with_shifts_is_not_mismatched),
        cmocka_unit_test(test_verdict_follows_precedence_order),
        cmocka_unit_test(test_detects_concatenation_from_array_count_and_size),
        cmocka_unit_test(test_total_resize_time_is_limited_to_cpu_time),
        cmocka_unit_test(test_counts_each_kind_of_limitation),
        cmocka_unit_test(test_lists_distinct_files_without_line_info_for_primary_call_sites)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
