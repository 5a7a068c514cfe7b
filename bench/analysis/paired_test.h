/* The statistical test that compares a head with a base, from pairs of samples. */
#ifndef ANALYSIS_PAIRED_TEST_H
#define ANALYSIS_PAIRED_TEST_H

#include "analysis/statistics.h"

/* VERDICT_SAME requires a confidence interval that excludes this ratio and its reciprocal. */
#define EQUIVALENCE_MARGIN 1.05

/* The maximum ratio of head to base instruction counts that is not a regression. */
#define MAX_INSTRUCTION_RATIO 1.02

/* The slowdown that the linker's placement of identical instructions can cause. */
#define MAX_CODE_PLACEMENT_RATIO 1.25

/*
 * Sampling stops at the first conclusive interval, so every block increases the error probability.
 * With INTERVAL_TAIL_PROBABILITY in each tail, the probability that any interval over up to
 * MAX_BLOCK_COUNT blocks of 10 or 20 pairs excludes the true ratio is below 5%.
 */
constexpr int MAX_BLOCK_COUNT = 8;
#define INTERVAL_TAIL_PROBABILITY 0.008

enum verdict { VERDICT_SAME, VERDICT_SLOWER, VERDICT_FASTER, VERDICT_INCONCLUSIVE };

struct paired_test {
    enum verdict verdict;
    /* The median of head time / base time over the pairs, with its 95% interval. */
    struct estimate ratio;
    size_t pair_count; /* The number of pairs in complete blocks. Other pairs are ignored. */
    /* True if both sides have an instruction count, and the counts are equal. */
    bool has_same_instruction_count;
};

/* Stores the design for blocks of `block_size` pairs in `run->metadata`, and returns the design. */
struct pair_design run_init_pair_design(struct run *run, size_t block_size);

/*
 * Tests the head's ns_per_op against the base's ns_per_op in `result`, using `design`.
 * VERDICT_SLOWER and VERDICT_FASTER require two blocks, including the last, that each pass a sign
 * test and exceed MIN_EFFECT_RATIO. The interval over all pairs must yield the same verdict.
 */
struct paired_test evaluate_pairs(const struct case_result *result, struct pair_design design);

/*
 * Returns whether `test` excludes a regression. That holds for VERDICT_SAME and VERDICT_FASTER, and
 * for an inconclusive ratio whose upper bound is at most EQUIVALENCE_MARGIN and whose median is at
 * most MIN_EFFECT_RATIO. With equal instruction counts, it also holds for a ratio up to
 * MAX_CODE_PLACEMENT_RATIO.
 */
bool paired_test_excludes_regression(const struct paired_test *test);

struct paired_times {
    double base, head; /* Warm nanoseconds per op. */
};

/*
 * Returns each side's time in `result`, scaled so that head / base equals the median ratio of
 * `test`.
 */
struct paired_times compute_paired_times(const struct case_result *result,
                                         const struct paired_test *test);

/*
 * Returns the median over the pairs in `result` of base value minus head value for metric `id`,
 * with its 95% interval.
 */
struct estimate compute_paired_saving(const struct case_result *result, enum metric_id id,
                                      struct pair_design design);

#endif
