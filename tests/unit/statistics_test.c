#include "analysis/statistics.h"
#include "run_builder.h"
#include "unit.h"

TEST(test_estimate_has_median_and_order_statistics)
{
    double values[] = {9, 1, 5, 3, 100, 4};
    const struct estimate estimate = compute_median_with_bounds(values, G_N_ELEMENTS(values), 1);
    assert_close(estimate.median, 4.5);
    assert_close(estimate.low, 3);
    assert_close(estimate.high, 9);
    assert_true(isnan(get_metric_median(nullptr, METRIC_NS_PER_OP)));
}

TEST(test_tie_depends_on_ratio_and_overlap)
{
    static const struct {
        struct estimate slower;
        bool expected;
    } cases[] = {
        {{102, 102, 102}, true},
        {{104, 103, 105}, false},
        {{114, 100, 120}, true},
        {{116, 100, 120}, false},
    };
    const struct estimate faster = {100, 99, 101};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(estimates_are_tied(faster, cases[i].slower), cases[i].expected);
}

TEST(test_geometric_mean_tracks_first_minimum_and_maximum)
{
    static const double values[] = {2, 32, 0.5, 32, 1};
    struct geometric_mean mean = {};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        geometric_mean_add_value(&mean, values[i], &values[i]);
    assert_close(geometric_mean_get_value(&mean), 4);
    assert_ptr_equal(mean.range.min_source, &values[2]);
    assert_ptr_equal(mean.range.max_source, &values[1]);
}

TEST(test_geometric_mean_is_nan_if_empty_or_any_value_is_nan)
{
    struct geometric_mean mean = {};
    assert_true(isnan(geometric_mean_get_value(&mean)));
    geometric_mean_add_value(&mean, 2, nullptr);
    geometric_mean_add_value(&mean, NAN, nullptr);
    assert_true(isnan(geometric_mean_get_value(&mean)));
}

TEST(test_mean_of_estimates_averages_each_bound)
{
    struct mean_accumulator mean = {};
    mean_accumulator_add_estimate(&mean, (struct estimate){2, 1, 4}, nullptr);
    mean_accumulator_add_estimate(&mean, (struct estimate){8, 4, 25}, nullptr);
    const struct estimate estimate = mean_accumulator_get_estimate(&mean);
    assert_close(estimate.median, 4);
    assert_close(estimate.low, 2);
    assert_close(estimate.high, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_estimate_has_median_and_order_statistics),
        cmocka_unit_test(test_tie_depends_on_ratio_and_overlap),
        cmocka_unit_test(test_geometric_mean_tracks_first_minimum_and_maximum),
        cmocka_unit_test(test_geometric_mean_is_nan_if_empty_or_any_value_is_nan),
        cmocka_unit_test(test_mean_of_estimates_averages_each_bound)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
