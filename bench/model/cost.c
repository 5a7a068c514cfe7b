#include "model/cost.h"

#include "protocol/metrics.h"

#include <math.h>

constexpr double REALLOC_NS = 20; /* The cost of one resize, excluding the copy. */
constexpr double SHIFT_NS_PER_BYTE = 0.015;
constexpr double PAGE_FAULT_NS_PER_BYTE = 0.5;
constexpr double ARRAY_CREATION_NS = 10;

/* The typical cost of one op on a warm heap, for comparing policies. */
constexpr double WARM_OP_NS = 0.5;

/* Conservative per-op and per-byte costs, for time budgets and timeouts. */
constexpr double POLICY_OP_NS = 1;
constexpr double CONTAINER_OP_NS = 3;
constexpr double OP_NS_PER_ELEMENT_BYTE = 1.0 / 32;
constexpr double COPY_NS_PER_BYTE = 0.03;

static double estimate_copy_ns(const struct grow_totals *totals, double elem_size)
{
    /* A copy into a new mapping also causes a page fault for each destination page. */
    const bool is_mapped = (double)totals->max_copied_count * elem_size >= MMAP_THRESHOLD_BYTES;
    const double ns_per_byte = is_mapped ? PAGE_FAULT_NS_PER_BYTE : COPY_NS_PER_BYTE;
    return (double)totals->sums[GROW_SUM_COPIED] * elem_size * ns_per_byte;
}

static double estimate_total_op_time_ns(struct cost_parameters parameters,
                                        const struct grow_totals *totals)
{
    const double elem_size = (double)parameters.elem_size;
    const double op_ns = (parameters.is_container ? CONTAINER_OP_NS : POLICY_OP_NS) +
                         elem_size * OP_NS_PER_ELEMENT_BYTE;
    return (double)totals->sums[GROW_SUM_OPS] * op_ns +
           (double)totals->sums[GROW_SUM_RESIZES] * REALLOC_NS +
           (double)totals->sums[GROW_SUM_SHIFTED] * elem_size * SHIFT_NS_PER_BYTE +
           (parameters.resizes_by_copy ? estimate_copy_ns(totals, elem_size) : 0) +
           (double)totals->peak_capacity * elem_size * PAGE_FAULT_NS_PER_BYTE / 2;
}

double cost_estimate_lifetime_ns(struct cost_parameters parameters,
                                 const struct grow_totals *setup_totals,
                                 const struct grow_totals *totals, double array_count)
{
    return estimate_total_op_time_ns(parameters, setup_totals) +
           estimate_total_op_time_ns(parameters, totals) + array_count * ARRAY_CREATION_NS;
}

double cost_estimate_warm_ns_per_op(const grow_u128 *counters)
{
    const double resize_ns = REALLOC_NS * (double)counters[METRIC_REALLOCS] +
                             MEMCPY_NS_PER_BYTE * (double)counters[METRIC_COPY_BYTES];
    return WARM_OP_NS + resize_ns / fmax(1, (double)counters[METRIC_OPS]);
}
