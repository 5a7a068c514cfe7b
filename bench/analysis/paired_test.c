#include "analysis/paired_test.h"

#include <math.h>
#include <stddef.h>

/* The probability in each tail of the sign test on a single block. */
static const double block_tail_probability = 0.025;

struct pair_design run_init_pair_design(struct run *run, size_t block_size)
{
    run->metadata.pair_design = (struct pair_design){block_size, INTERVAL_TAIL_PROBABILITY};
    return run->metadata.pair_design;
}

/*
 * Returns the largest k with P(X <= k) <= `tail_probability` for X ~ Binomial(`count`, 1/2).
 * Returns 0 if there is no such k.
 */
static size_t compute_sign_test_rank(size_t count, double tail_probability)
{
    double log_probability = (double)count * log(0.5), cumulative_probability = 0;
    size_t rank = 0;
    for (size_t k = 0; k < count / 2; k++) {
        cumulative_probability += exp(log_probability);
        if (cumulative_probability > tail_probability)
            break;
        rank = k;
        log_probability += log((double)(count - k) / (double)(k + 1));
    }
    return rank;
}

/*
 * Returns the median of the `count` elements of `values`, and its distribution-free confidence
 * interval with `tail_probability` in each tail. Sorts `values`.
 */
static struct estimate compute_median_confidence_interval(double *values, size_t count,
                                                          double tail_probability)
{
    return compute_median_with_bounds(values, count,
                                      compute_sign_test_rank(count, tail_probability));
}

/*
 * Returns the verdict for `ratio`. VERDICT_SLOWER and VERDICT_FASTER require an interval that
 * excludes 1, and a median that differs from 1 by a factor above MIN_EFFECT_RATIO.
 */
static enum verdict classify_time_ratio(struct estimate ratio)
{
    if (ratio.low > 1 && ratio.median > MIN_EFFECT_RATIO)
        return VERDICT_SLOWER;
    if (ratio.high < 1 && ratio.median < 1 / MIN_EFFECT_RATIO)
        return VERDICT_FASTER;
    return VERDICT_SAME;
}

/*
 * Returns the number of pairs in complete blocks of `block_size` pairs. `head` and `base` may be
 * NULL.
 */
static size_t count_pairs_in_complete_blocks(const struct metric_samples *head,
                                             const struct metric_samples *base, size_t block_size)
{
    if (!head || !base || !block_size)
        return 0;
    return MIN(head->samples->len, base->samples->len) / block_size * block_size;
}

/*
 * Returns whether `ratio`, the interval over all pairs, supports `verdict`. `block_count` is the
 * number of blocks whose verdict equals `verdict`.
 */
static bool is_verdict_supported(enum verdict verdict, size_t block_count, struct estimate ratio)
{
    switch (verdict) {
    case VERDICT_SAME:
        return ratio.low >= 1 / EQUIVALENCE_MARGIN && ratio.high <= EQUIVALENCE_MARGIN;
    case VERDICT_SLOWER:
    case VERDICT_FASTER:
        return block_count >= 2 && classify_time_ratio(ratio) == verdict;
    case VERDICT_INCONCLUSIVE:
        return false;
    }
    unreachable();
}

struct paired_test evaluate_pairs(const struct case_result *result, struct pair_design design)
{
    const struct metric_samples *head = case_result_find_metric(result, METRIC_NS_PER_OP);
    const struct metric_samples *base =
        case_result_find_side_metric(result, SIDE_BASE, METRIC_NS_PER_OP);
    const size_t pair_count = count_pairs_in_complete_blocks(head, base, design.block_size);
    g_autofree double *ratios = g_new(double, pair_count);
    for (size_t i = 0; i < pair_count; i++)
        ratios[i] = get_sample_value(head, i) / get_sample_value(base, i);

    size_t block_counts[VERDICT_INCONCLUSIVE + 1] = {};
    enum verdict last_verdict = VERDICT_INCONCLUSIVE;
    for (size_t start = 0; start < pair_count; start += design.block_size) {
        last_verdict = classify_time_ratio(compute_median_confidence_interval(
            ratios + start, design.block_size, block_tail_probability));
        block_counts[last_verdict]++;
    }

    const struct estimate ratio =
        compute_median_confidence_interval(ratios, pair_count, design.tail_probability);
    const bool is_supported = is_verdict_supported(last_verdict, block_counts[last_verdict], ratio);
    return (struct paired_test){
        .verdict = is_supported ? last_verdict : VERDICT_INCONCLUSIVE,
        .ratio = ratio,
        .pair_count = pair_count,
        .has_same_instruction_count = get_side_median(result, SIDE_HEAD, METRIC_INSTRUCTIONS) ==
                                      get_side_median(result, SIDE_BASE, METRIC_INSTRUCTIONS),
    };
}

bool paired_test_excludes_regression(const struct paired_test *test)
{
    const struct estimate ratio = test->ratio;
    const bool is_inconclusive = test->verdict == VERDICT_INCONCLUSIVE;
    const double plausible_ratio = is_inconclusive ? ratio.high : ratio.median;
    if (test->has_same_instruction_count && plausible_ratio <= MAX_CODE_PLACEMENT_RATIO)
        return true;
    if (is_inconclusive)
        return ratio.high <= EQUIVALENCE_MARGIN && ratio.median <= MIN_EFFECT_RATIO;
    return test->verdict != VERDICT_SLOWER;
}

struct paired_times compute_paired_times(const struct case_result *result,
                                         const struct paired_test *test)
{
    /*
     * The times are derived from the paired ratio, because each side's median may come from a
     * period with different noise, and their quotient may contradict that ratio.
     */
    const double mean_ns = sqrt(get_side_median(result, SIDE_BASE, METRIC_NS_PER_OP) *
                                get_side_median(result, SIDE_HEAD, METRIC_NS_PER_OP));
    const double scale = sqrt(test->ratio.median);
    return (struct paired_times){.base = mean_ns / scale, .head = mean_ns * scale};
}

struct estimate compute_paired_saving(const struct case_result *result, enum metric_id id,
                                      struct pair_design design)
{
    const struct metric_samples *head = case_result_find_metric(result, id);
    const struct metric_samples *base = case_result_find_side_metric(result, SIDE_BASE, id);
    const size_t pair_count = count_pairs_in_complete_blocks(head, base, design.block_size);
    g_autofree double *savings = g_new(double, pair_count);
    for (size_t i = 0; i < pair_count; i++)
        savings[i] = get_sample_value(base, i) - get_sample_value(head, i);
    return compute_median_confidence_interval(savings, pair_count, design.tail_probability);
}
