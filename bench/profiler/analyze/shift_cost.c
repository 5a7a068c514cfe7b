#include "profiler/analyze/shift_cost.h"

#include <math.h>

/* A shift of fewer bytes takes about as long as any other pop or insert, so none of it is
 * avoidable. */
constexpr double MIN_AVOIDABLE_SHIFT_BYTES = 512;
/* An upper estimate of the time of a pop or an insert that moves no element. */
constexpr double CONSTANT_TIME_OP_NS = 20;

/*
 * Returns the part of `group->ms` that is due to the length of the arrays. Excludes the time for
 * `distance_bytes`, because a buffer that is compacted that rarely is already amortized O(1).
 */
static double estimate_avoidable_ms(const struct shift_group *group)
{
    if (isnan(group->count))
        return group->is_short ? 0 : group->ms;
    if (group->shifted_bytes < MIN_AVOIDABLE_SHIFT_BYTES * group->count)
        return 0;
    const double linear_ms = fmax(0, group->ms - group->count * CONSTANT_TIME_OP_NS / 1e6);
    return linear_ms * fmax(0, 1 - group->distance_bytes / group->shifted_bytes);
}

static enum shift_op get_shift_op(unsigned flags)
{
    if (flags & SHIFT_IS_AT_HEAD)
        return flags & SHIFT_IS_INSERT ? SHIFT_HEAD_INSERT : SHIFT_HEAD_POP;
    return flags & SHIFT_IS_INSERT ? SHIFT_INSERT : SHIFT_REMOVAL;
}

struct shift_cost compute_shift_cost(const GArray *groups, double program_cpu_ms)
{
    struct shift_cost cost = {};
    struct call_site_shifts *totals = &cost.totals;
    double ms_by_op[SHIFT_OP_COUNT] = {};
    bool has_time = groups->len == 0;
    for (size_t i = 0; i < groups->len; i++) {
        const struct shift_group *group = &g_array_index(groups, struct shift_group, i);
        totals->count += group->count;
        totals->bytes += group->shifted_bytes;
        if (isnan(group->ms))
            continue;
        has_time = true;
        const enum shift_op op = get_shift_op(group->flags);
        ms_by_op[op] += group->ms;
        if (ms_by_op[op] >= ms_by_op[totals->dominant_op])
            totals->dominant_op = op;
        totals->ms += group->ms;
        totals->avoidable_ms += estimate_avoidable_ms(group);
        if (group->flags & SHIFT_IS_AT_HEAD)
            cost.deque_saved_ms += estimate_avoidable_ms(group);
    }
    /* In an array that is mostly shifted in the middle, a deque would slow down the other ops. */
    if (cost.deque_saved_ms < totals->avoidable_ms / 2)
        cost.deque_saved_ms = 0;
    const double scale = totals->ms > program_cpu_ms ? program_cpu_ms / totals->ms : 1;
    totals->count = round(totals->count);
    totals->bytes = round(totals->bytes);
    totals->ms = has_time ? totals->ms * scale : NAN;
    totals->avoidable_ms = has_time ? totals->avoidable_ms * scale : NAN;
    cost.deque_saved_ms *= scale;
    return cost;
}
