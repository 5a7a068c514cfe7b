#include "analysis/paired_test.h"
#include "run_builder.h"
#include "unit.h"

/*
 * Returns the paired test of `block_count` blocks of 20 pairs. In block i, `changed_counts[i]`
 * pairs have the time ratio `ratio`, and the others have 0.99.
 */
static struct paired_test run_paired_test_with_changed_pairs(const int *changed_counts,
                                                             size_t block_count, double ratio)
{
    constexpr int BLOCK_SIZE = 20;
    g_autoptr(Run) run = run_new();
    struct case_result *result = add_case_result(run, make_policy_key("a", "append", 1));
    for (size_t block = 0; block < block_count; block++) {
        for (int pair = 0; pair < BLOCK_SIZE; pair++) {
            case_result_add_sample(result, SIDE_BASE, METRIC_NS_PER_OP, 2);
            case_result_add_sample(result, SIDE_HEAD, METRIC_NS_PER_OP,
                                   2 * (pair < changed_counts[block] ? ratio : 0.99));
        }
    }
    return evaluate_pairs(result, run_init_pair_design(run, BLOCK_SIZE));
}

TEST(test_significance_requires_min_effect_sign_test_and_two_blocks)
{
    static const struct {
        const char *description;
        int changed_counts[2];
        size_t block_count;
        double ratio;
        enum verdict expected;
    } cases[] = {
        {"15 of 20 in two blocks", {15, 15}, 2, 1.10, VERDICT_SLOWER},
        {"one block is unconfirmed", {20}, 1, 1.10, VERDICT_INCONCLUSIVE},
        {"14 of 20 fails the sign test", {14, 14}, 2, 1.10, VERDICT_INCONCLUSIVE},
        {"the second block disagrees", {20, 3}, 2, 1.10, VERDICT_INCONCLUSIVE},
        {"2% is below the minimum effect", {20, 20}, 2, 1.02, VERDICT_SAME},
        {"four outliers are outside the interval", {4}, 1, 3, VERDICT_SAME},
        {"five outliers widen the interval", {5}, 1, 3, VERDICT_INCONCLUSIVE},
        {"a speedup in two blocks", {20, 20}, 2, 0.8, VERDICT_FASTER},
        {"no samples", {0}, 0, 1, VERDICT_INCONCLUSIVE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct paired_test test = run_paired_test_with_changed_pairs(
            cases[i].changed_counts, cases[i].block_count, cases[i].ratio);
        if (test.verdict != cases[i].expected)
            fail_msg("%s: the verdict is %d", cases[i].description, test.verdict);
        assert_int_equal(paired_test_excludes_regression(&test),
                         test.verdict == VERDICT_SAME || test.verdict == VERDICT_FASTER);
    }
}

/* Returns the paired test of `block_count` blocks. Block i has the time ratio `ratios[i]`. */
static struct paired_test run_paired_test_with_block_ratios(const double *ratios,
                                                            size_t block_count)
{
    g_autoptr(Run) run = create_run(RUN_KIND_COMPARE);
    struct case_result *result = add_case_result(run, make_policy_key("a", "append", 1));
    for (size_t i = 0; i < block_count; i++)
        add_time_pairs(result, 1, 1, ratios[i]);
    return evaluate_pairs(result, run->metadata.pair_design);
}

TEST(test_verdict_is_consistent_with_confidence_interval)
{
    static const double mostly_faster[] = {0.8, 0.8, 0.8, 0.8, 0.8, 0.8, 1.2, 1.2};
    assert_int_equal(run_paired_test_with_block_ratios(mostly_faster, MAX_BLOCK_COUNT).verdict,
                     VERDICT_INCONCLUSIVE);

    static const double possible_ratios[] = {0.8, 0.99, 1.01, 1.2};
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    size_t verdict_counts[VERDICT_INCONCLUSIVE + 1] = {};
    for (int trial = 0; trial < 2000; trial++) {
        double ratios[MAX_BLOCK_COUNT];
        for (size_t i = 0; i < MAX_BLOCK_COUNT; i++)
            ratios[i] = possible_ratios[g_rand_int_range(rng, 0, G_N_ELEMENTS(possible_ratios))];
        const struct paired_test test = run_paired_test_with_block_ratios(
            ratios, (size_t)g_rand_int_range(rng, 1, MAX_BLOCK_COUNT + 1));
        verdict_counts[test.verdict]++;
        if (test.verdict == VERDICT_SLOWER)
            assert_true(test.ratio.low > 1 && test.ratio.median > 1.03);
        if (test.verdict == VERDICT_FASTER)
            assert_true(test.ratio.high < 1 && test.ratio.median < 1 / 1.03);
    }
    assert_true(verdict_counts[VERDICT_SLOWER] && verdict_counts[VERDICT_FASTER]);
}

/*
 * Simulates trials of `design`. Returns the fraction in which the confidence interval excludes the
 * true ratio of 1 after any block.
 */
static double simulate_error_rate(struct pair_design design)
{
    constexpr int TRIAL_COUNT = 4000;
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    size_t error_count = 0;
    for (size_t trial = 0; trial < TRIAL_COUNT; trial++) {
        struct case_result *result = case_result_new(&(struct case_key){});
        bool has_error = false;
        for (size_t pair = 1; !has_error && pair <= MAX_BLOCK_COUNT * design.block_size; pair++) {
            case_result_add_sample(result, SIDE_BASE, METRIC_NS_PER_OP,
                                   g_rand_double_range(rng, 1, 2));
            case_result_add_sample(result, SIDE_HEAD, METRIC_NS_PER_OP,
                                   g_rand_double_range(rng, 1, 2));
            if (pair % design.block_size == 0) {
                const struct estimate ratio = evaluate_pairs(result, design).ratio;
                has_error = ratio.low > 1 || ratio.high < 1;
            }
        }
        error_count += has_error;
        case_result_free(result);
    }
    return (double)error_count / TRIAL_COUNT;
}

/* The expected error rates are exact probabilities for Bernoulli trials with p = 0.5. */
TEST(test_interval_keeps_95_percent_coverage_under_sequential_testing)
{
    assert_within(simulate_error_rate((struct pair_design){10, INTERVAL_TAIL_PROBABILITY}), 0.0387,
                  0.009);
    assert_within(simulate_error_rate((struct pair_design){20, INTERVAL_TAIL_PROBABILITY}), 0.0491,
                  0.009);
    assert_within(simulate_error_rate((struct pair_design){10, 0.025}), 0.1269, 0.015);
}

TEST(test_saving_and_times_ignore_an_incomplete_block)
{
    g_autoptr(Run) run = create_run(RUN_KIND_COMPARE);
    struct case_result *result = add_case_result(run, make_policy_key("a", "append", 1));
    add_time_pairs(result, 2, 8, 2);
    case_result_add_sample(result, SIDE_BASE, METRIC_NS_PER_OP, 1);
    case_result_add_sample(result, SIDE_HEAD, METRIC_NS_PER_OP, 100);

    const struct paired_test test = evaluate_pairs(result, run->metadata.pair_design);
    assert_int_equal(test.pair_count, 20);
    const struct paired_times times = compute_paired_times(result, &test);
    assert_close(times.base, 8);
    assert_close(times.head, 2);
    assert_close(compute_paired_saving(result, METRIC_NS_PER_OP, run->metadata.pair_design).low, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_significance_requires_min_effect_sign_test_and_two_blocks),
        cmocka_unit_test(test_verdict_is_consistent_with_confidence_interval),
        cmocka_unit_test(test_interval_keeps_95_percent_coverage_under_sequential_testing),
        cmocka_unit_test(test_saving_and_times_ignore_an_incomplete_block)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
