/* A probe is one run of a worker, in one mode, for one case. */
#ifndef DRIVER_RUNNER_PROBE_H
#define DRIVER_RUNNER_PROBE_H

#include "driver/cases/case_list.h"
#include "results/case_result.h"

/*
 * measure_cases() runs the first four kinds in this order. PROBE_COUNTERS is first because its
 * errors identify the faulty op.
 */
enum probe_kind {
    PROBE_COUNTERS,     /* Exact counters and heap usage. */
    PROBE_WARM,         /* Time per op, over repetitions in one process. */
    PROBE_COLD,         /* Time and memory of a single lifetime in a new process. */
    PROBE_PAUSE,        /* The latency of the slowest op. */
    PROBE_INSTRUCTIONS, /* The instruction count, under callgrind. */
    PROBE_DIAGNOSIS, /* Finds the first op at which the subject and the reference subject differ. */
    PROBE_CAPACITY_TRACE, /* Prints a trace of a container's capacities. */
};

struct probe_request {
    const struct bench_case *bench_case;
    enum probe_kind kind;
    /* The number of hyperfine runs for PROBE_COLD. If 0, the worker runs once without hyperfine. */
    size_t hyperfine_run_count;
    /* The directory of another build's worker executables; NULL to use `workers->directory`. */
    const char *worker_directory;
    struct case_result *result; /* Receives the samples and the status. */
    enum side side;             /* The side of `result` that the samples belong to. */
    bool stores_only_counters;  /* For PROBE_COUNTERS: discard machine-dependent metrics. */
};

#endif
