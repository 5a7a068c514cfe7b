/* Evaluates a run of `growbench check`: one check for each case and layer, and the exit status. */
#ifndef ANALYSIS_GATE_H
#define ANALYSIS_GATE_H

#include "analysis/verdict_counts.h"
#include "util/error.h"

/* In descending order of severity. */
enum check_outcome {
    OUTCOME_FAILED,
    OUTCOME_UNMEASURED,
    OUTCOME_INCONCLUSIVE,
    OUTCOME_NEW,      /* The base does not have the case. */
    OUTCOME_ACCEPTED, /* The head is slower, and the case result has `may_be_slower` set. */
    OUTCOME_IMPROVED, /* A counter decreased, and none increased. */
    OUTCOME_FASTER,
    OUTCOME_SKIPPED,
    OUTCOME_PASSED,
    OUTCOME_COUNT
};

/* The measurement or condition from which a check's outcome was derived. */
enum check_cause {
    CAUSE_WORKER_ERROR,    /* The case result has a `failure_reason` or a `skip_reason`. */
    CAUSE_INCOMPLETE,      /* The case result has an `incomplete_reason`. */
    CAUSE_NOT_IN_HEAD,     /* Only the base has counters. */
    CAUSE_NOT_IN_BASELINE, /* The base has no counters. */
    CAUSE_HEAP_NOT_OBSERVED,
    CAUSE_COUNTERS,
    CAUSE_INSTRUCTIONS,
    CAUSE_TIME,
    CAUSE_SAME_CODE, /* Both sides run the same machine code, so the case was not timed. */
};

struct check_result {
    enum check_outcome outcome;
    enum check_cause cause;
    enum layer layer; /* LAYER_COUNT if the whole case failed or was skipped. */
    const struct case_result *result;
    /* The sort key: head / base, infinity if the head could not run, and otherwise NaN. */
    double ratio;
    struct paired_test time; /* Valid only for CAUSE_TIME. */
};

/* Checks with OUTCOME_NEW or OUTCOME_SKIPPED are included only in `check_count`. */
struct check_totals {
    size_t check_count, passed_count, failed_count;
    size_t no_verdict_count; /* The number of unmeasured or inconclusive checks. */
};

struct gate_result {
    GArray *checks; /* Of struct check_result, by descending severity and then ratio. */
    size_t outcome_counts[OUTCOME_COUNT];
    struct check_totals totals, layer_totals[LAYER_COUNT];
    struct verdict_counts time_verdicts;
    bool is_layer_measured[LAYER_COUNT];   /* The layer has a check other than CAUSE_SAME_CODE. */
    bool is_missing_in_base[METRIC_COUNT]; /* In some case, only the head has this counter. */
    bool checked_nothing; /* Every case was skipped, or no selected layer applies to any case. */
    bool is_passed;
    enum exit_status status;
};

/*
 * Evaluates the regression checks for the cases of `run`. The result points into `run`. The caller
 * releases it with gate_result_clear().
 */
struct gate_result evaluate_gate(const struct run *run);
void gate_result_clear(struct gate_result *gate);

typedef struct gate_result GateResult;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GateResult, gate_result_clear)

static inline const struct check_result *gate_result_get_check(const struct gate_result *gate,
                                                               size_t index)
{
    return &g_array_index(gate->checks, struct check_result, index);
}

/* Returns whether a check with `outcome` prevents the gate from passing. */
static inline bool is_blocking_outcome(enum check_outcome outcome)
{
    return outcome <= OUTCOME_INCONCLUSIVE;
}

/*
 * Returns whether `metric` is a counter that the base side of `result` has, and that differs or is
 * absent on the head side.
 */
bool is_counter_changed(const struct case_result *result, enum metric_id metric);

#endif
