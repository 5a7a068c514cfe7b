/* Estimates the time and memory of a simulated case, and checks them against limits. */
#ifndef DRIVER_CASES_BUDGET_H
#define DRIVER_CASES_BUDGET_H

#include "driver/cases/case_list.h"

/* The time and memory limits for one case. */
struct budget {
    double seconds; /* The maximum total time of all samples. */
    size_t bytes;
    bool is_fixed; /* The command has no --budget and --memory options to change the limits. */
};

/*
 * Returns the estimated time in seconds of one array lifetime of `bench_case`: the workload's setup
 * and its ops.
 */
double case_estimate_lifetime_seconds(const struct bench_case *bench_case);

/* Returns the estimated time in seconds of one PROBE_WARM process for `bench_case`. */
double case_estimate_warm_sample_seconds(const struct bench_case *bench_case);

/*
 * Returns a new string with the reason to skip `bench_case`, whose samples take `estimated_seconds`
 * in total: its simulation failed, or its estimated time or memory exceeds `budget`. Returns NULL
 * if the case can run.
 */
char *budget_find_skip_reason(const struct budget *budget, const struct bench_case *bench_case,
                              double estimated_seconds);

#endif
