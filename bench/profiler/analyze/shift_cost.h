/* Sums the element shifts of a call site, and estimates what a deque would save. */
#ifndef PROFILER_ANALYZE_SHIFT_COST_H
#define PROFILER_ANALYZE_SHIFT_COST_H

#include "profiler/shift.h"
#include "results/profile.h"

struct shift_cost {
    struct call_site_shifts totals;
    double
        deque_saved_ms; /* The part of `totals.avoidable_ms` that is due to shifts at the head. */
};

/*
 * Returns the cost of `groups`, an array of struct shift_group. Scales the times down if their sum
 * exceeds `program_cpu_ms`.
 */
struct shift_cost compute_shift_cost(const GArray *groups, double program_cpu_ms);

#endif
