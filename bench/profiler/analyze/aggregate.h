/* Merges the call stacks of a profile log into call sites. */
#ifndef PROFILER_ANALYZE_AGGREGATE_H
#define PROFILER_ANALYZE_AGGREGATE_H

#include "profiler/symbolize/call_stack.h"

/* The totals and array histories of all call stacks of one call site. */
struct call_site_aggregate {
    struct call_stack stack;
    /*
     * The stack ID of the two innermost frames. Call sites with the same ID share a growth
     * function.
     */
    uint32_t innermost_frames_id;
    struct log_resize_totals totals;
    uint64_t unresized_count; /* The number of arrays that were never resized. */
    /* The part of `unresized_count` that is extrapolated from a sample. */
    uint64_t estimated_count;
    GArray *histories;       /* Of struct array_history. */
    GArray *shift_groups;    /* Of struct shift_group. */
    uint64_t shift_size_gcd; /* A multiple of the shifted elements' size; 0 if it is unknown. */
    /*
     * Whether more than half of the arrays' first blocks were allocated with the same `user_frames`
     * as `stack`.
     */
    bool allocates_first_blocks;
};

/*
 * Returns a new array of the struct call_site_aggregate of each call site whose arrays grow; the
 * array owns its elements. A block that was never resized is attributed to the call site that
 * resized other blocks from the same allocation site.
 */
GPtrArray *aggregate_call_sites(const struct profile_log *profile_log,
                                struct symbolizer *symbolizer);

/* Returns a new call site for `stack`, with no arrays and no shifts. */
struct call_site_aggregate *call_site_aggregate_new(const struct call_stack *stack);

/*
 * Returns whether the `copy_count` of `call_site` (resizes by malloc, copy and free instead of
 * realloc) exceeds half of its `growth_count`.
 */
static inline bool call_site_grows_by_copy(const struct call_site_aggregate *call_site)
{
    return call_site->totals.copy_count > call_site->totals.growth_count / 2;
}

/* Like call_site_grows_by_copy, but uses the container's method if no array of `call_site` grew. */
static inline bool call_site_resizes_by_copy(const struct call_site_aggregate *call_site)
{
    const enum container_type container = call_site->stack.source.container;
    if (call_site->totals.growth_count)
        return call_site_grows_by_copy(call_site);
    return container == CONTAINER_STD_VECTOR || container == CONTAINER_STD_STRING;
}

static inline const struct array_history *
call_site_get_history(const struct call_site_aggregate *call_site, size_t index)
{
    return &g_array_index(call_site->histories, struct array_history, index);
}

#endif
