/*
 * Predicts what subject B saves over subject A in a profiled program. A negative saving is a cost.
 */
#ifndef ANALYSIS_SAVINGS_H
#define ANALYSIS_SAVINGS_H

#include "analysis/statistics.h"

/*
 * Returns whether subject A or B of `run` is a container. The heap is then observed on both sides.
 */
static inline bool run_compares_container(const struct run *run)
{
    return run_get_compared_subject(run, SIDE_BASE).is_container ||
           run_get_compared_subject(run, SIDE_HEAD).is_container;
}

/*
 * Returns the bytes that `side` still has allocated after the last op of `result`, or NaN. If
 * either subject of `run` is a container, the value is the observed heap; otherwise it is the
 * capacity.
 */
double get_retained_bytes(const struct run *run, const struct case_result *result, enum side side);

/* Returns the bytes of capacity that `side` has after the last op of `result`, or NaN. */
double get_final_capacity_bytes(const struct case_result *result, enum side side);

/*
 * The savings are NaN unless the case replays a profiled call site and A reproduces that call
 * site's behavior. `program_cpu_ms` and `program_heap_bytes` are NaN unless the case replays a call
 * site.
 */
struct program_saving {
    struct estimate cpu_ms;       /* The CPU time saved, with its 95% interval. */
    struct estimate cpu_fraction; /* `cpu_ms` / `program_cpu_ms`. */
    double heap_bytes;            /* The bytes saved at the program's peak heap. */
    double program_cpu_ms, program_heap_bytes;

    bool is_base_mismatched;  /* The case replays a call site that A does not reproduce. */
    bool is_time_significant; /* The interval of `cpu_ms` excludes 0. */
    /*
     * True if the magnitude of `heap_bytes` exceeds LARGE_HEAP_CHANGE_FRACTION of
     * `program_heap_bytes`. Such a change affects the speed of the rest of the program, which
     * `cpu_ms` does not include.
     */
    bool is_heap_change_large;
};

struct program_saving predict_program_saving(const struct run *run,
                                             const struct case_result *result);

#endif
