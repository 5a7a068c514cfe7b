/* Compares B's time with A's for each allocator and workload, over ranges of sizes. */
#ifndef ANALYSIS_TIME_COMPARISON_H
#define ANALYSIS_TIME_COMPARISON_H

#include "analysis/comparison.h"

/* A maximal range of consecutive sizes of one series that have the same verdict. */
struct time_difference {
    const struct series_group *group;
    const struct series *series;
    enum verdict verdict; /* VERDICT_SLOWER or VERDICT_FASTER. */
    struct size_range sizes;
    struct value_range ratios; /* The range of B's time / A's time. */
};

struct allocator_comparison {
    const char *allocator;
    GArray *differences; /* Of struct time_difference. */
    struct verdict_counts verdicts;
};

/* Counts the cases of the first allocator by their verdicts on all allocators. */
struct allocator_agreement {
    size_t case_count;
    /* The number of cases in which two allocators have different conclusive verdicts. */
    size_t conflicting_count;
    /* The number of cases that are inconclusive or untimed on some allocator. */
    size_t inconclusive_count;
};

struct time_comparison {
    GArray *allocators; /* Of struct allocator_comparison, in the order of the cases. */
    struct allocator_agreement agreement;
};

/*
 * Compares the times of the two subjects of `comparison`. The result points into `comparison`. The
 * caller releases it with time_comparison_clear().
 */
struct time_comparison compare_subject_times(const struct subject_comparison *comparison);
void time_comparison_clear(struct time_comparison *times);

typedef struct time_comparison TimeComparison;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TimeComparison, time_comparison_clear)

#endif
