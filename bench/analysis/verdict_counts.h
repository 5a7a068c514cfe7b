/* Counts the verdicts of the paired tests of several cases. */
#ifndef ANALYSIS_VERDICT_COUNTS_H
#define ANALYSIS_VERDICT_COUNTS_H

#include "analysis/paired_test.h"

struct verdict_counts {
    size_t timed_count, untimed_count;
    /* Indexed by enum verdict. The counts sum to `timed_count`. */
    size_t by_verdict[VERDICT_INCONCLUSIVE + 1];
};

/*
 * Adds the verdict of `test` to `counts`. A `test` with no pairs counts as untimed, and not as
 * inconclusive.
 */
static inline void verdict_counts_add_test(struct verdict_counts *counts,
                                           const struct paired_test *test)
{
    if (!test->pair_count) {
        counts->untimed_count++;
        return;
    }
    counts->timed_count++;
    counts->by_verdict[test->verdict]++;
}

#endif
