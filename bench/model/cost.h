/*
 * Approximate costs of array operations on a current server CPU. They are for scheduling cases and
 * for selecting candidates to time, and are never reported as measurements.
 */
#ifndef MODEL_COST_H
#define MODEL_COST_H

#include "model/model.h"

/* glibc's default M_MMAP_THRESHOLD: a block of at least this size gets its own mapping. */
constexpr int MMAP_THRESHOLD_BYTES = 128 << 10;

/* The largest inline storage, per array object, that `tune` and the profiler recommend. */
constexpr int MAX_RECOMMENDED_INLINE_BYTES = 256;

/* The properties of an array's implementation that affect its cost. */
struct cost_parameters {
    size_t elem_size;
    bool is_container;    /* True for a container; false for a libgrow array. */
    bool resizes_by_copy; /* If false, the estimate assumes that a resize copies nothing. */
};

/*
 * Returns a conservative estimate of the time in ns to create `array_count` arrays and to run the
 * ops in `setup_totals` and in `totals` on them, including page faults.
 */
double cost_estimate_lifetime_ns(struct cost_parameters parameters,
                                 const struct grow_totals *setup_totals,
                                 const struct grow_totals *totals, double array_count);

/*
 * Returns the estimated time in ns per op on a warm heap, assuming that every resize copies.
 * `counters` is indexed by enum metric_id.
 */
double cost_estimate_warm_ns_per_op(const grow_u128 *counters);

#endif
