/* Schedules and runs the probes for a list of independent cases. */
#ifndef DRIVER_RUNNER_MEASURE_H
#define DRIVER_RUNNER_MEASURE_H

#include "driver/cases/budget.h"
#include "driver/runner/workers.h"
#include "results/run.h"

/* The budget, the probe kinds and the sample count for each case. */
struct measurement_plan {
    struct budget budget;
    size_t sample_count; /* The number of warm samples, and of cold samples. */
    bool is_warm_only;   /* Omit the cold and pause probes. */

    /*
     * Returns whether to run PROBE_COUNTERS for `bench_case`. If NULL, the probe runs for every
     * case.
     */
    bool (*needs_counters_probe)(const struct bench_case *bench_case);
};

/*
 * Adds a result to `run` for each case of `list`, which must be simulated and have its modules. A
 * skip or a failure is stored in the case's result. Returns false and sets `error` only on an
 * interrupt.
 */
bool measure_cases(struct run *run, const struct case_list *list, struct workers *workers,
                   const struct measurement_plan *plan, GError **error);

#endif
