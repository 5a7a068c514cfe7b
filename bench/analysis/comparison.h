/* Compares subject B (the head) with subject A (the base) in each case of `growbench compare`. */
#ifndef ANALYSIS_COMPARISON_H
#define ANALYSIS_COMPARISON_H

#include "analysis/savings.h"
#include "analysis/series_group.h"
#include "analysis/verdict_counts.h"

struct case_comparison {
    const struct case_result *result; /* B's result, which also has A's samples as its base. */
    struct paired_test time;
    struct paired_times times;
    double saved_ns_per_op;   /* The median over the pairs of A's warm time minus B's warm time. */
    double retained_bytes[2]; /* From get_retained_bytes(), indexed by enum side. */
    struct program_saving saving;
};

struct subject_comparison {
    const struct run *run;
    GPtrArray *cases;  /* Of struct case_comparison, in the order of `run->results`. */
    GPtrArray *groups; /* Of struct series_group, with the series of both subjects. */
    struct verdict_counts time_verdicts;
    /* The number of cases whose `saving.is_base_mismatched` is set. */
    size_t mismatched_base_count;

    /* The subjects' default resize methods on the first workload where they differ, indexed by enum
     * side. Both are NULL if they never differ, or if the user selected the methods. */
    const char *different_resize_methods[2];
};

/*
 * Compares subjects A and B of `run`, which must be sorted and must outlive the result. The caller
 * releases the result with subject_comparison_clear().
 */
struct subject_comparison compare_subjects(const struct run *run);
void subject_comparison_clear(struct subject_comparison *comparison);

typedef struct subject_comparison SubjectComparison;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SubjectComparison, subject_comparison_clear)

/* Returns whether `key` has the subject of `side`. */
static inline bool case_key_matches_side(const struct run *run, const struct case_key *key,
                                         enum side side)
{
    return case_key_has_subject(key, run_get_compared_subject(run, side));
}

static inline enum side get_opposite_side(enum side side)
{
    return side == SIDE_HEAD ? SIDE_BASE : SIDE_HEAD;
}

#endif
