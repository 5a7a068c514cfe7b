/* Estimates the total resize time of a call site from the timed sample of its resizes. */
#ifndef PROFILER_ANALYZE_RESIZE_COST_H
#define PROFILER_ANALYZE_RESIZE_COST_H

#include "profiler/log.h"

/* A linear model of the time of one resize. */
struct resize_cost_model {
    double ns_per_resize; /* At least 1. */
    double ns_per_byte;   /* The time per byte of the old block; 0 if `large_bytes` is 0. */
};

/* Returns the wall-clock time, in ms, of all resizes in `totals`, excluding first allocations. */
double estimate_total_resize_ms(const struct log_resize_totals *totals);

struct resize_cost_model fit_resize_cost_model(const struct log_resize_totals *totals);

/*
 * Returns the 10th percentile of `totals->copy_speed_histogram` in ns per byte, or 0 if no copy was
 * timed or the percentile is in the first histogram bucket. The slower copies include page faults
 * or cache misses, which additional copies would not incur.
 */
double estimate_warm_copy_ns_per_byte(const struct log_resize_totals *totals);

#endif
