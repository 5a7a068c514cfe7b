/* Extracts bounded samples of state transitions from a trace. Each row is one transition. */
#ifndef POLICY_FIT_TRANSITIONS_H
#define POLICY_FIT_TRANSITIONS_H

#include "workload/workload.h"

struct array_extent {
    size_t size, capacity;
};

/* Every field is a size_t, so the struct has no padding and memcmp() can compare it. */
struct transition {
    size_t op, round_count, index, count; /* Copied from the row's struct grow_step. */
    struct array_extent before, after;
    size_t duplicate_count; /* The number of other identical rows. Must be last. */
};

typedef bool transition_predicate(const struct transition *transition, const void *user_data);

/*
 * Appends a stratified sample of `trace` to `transitions`: up to MAX_STRATUM_SIZE distinct rows for
 * each combination of op, size magnitude and whether the row resizes. Samples only the rows that
 * satisfy `filter`, or all rows if `filter` is NULL. Returns false and sets `error` if `trace` is
 * invalid.
 */
bool transitions_add_sample(GArray *transitions, const struct workload *trace,
                            transition_predicate *filter, const void *user_data, GError **error);

/*
 * Appends each distinct row of `trace` to `transitions` with its `duplicate_count`, in descending
 * order of frequency. Omits additions that do not resize, which every policy predicts. If more than
 * RESERVOIR_SIZE rows remain, uses a uniform sample of them. Returns false and sets `error` if
 * `trace` is invalid.
 */
bool transitions_add_weighted_sample(GArray *transitions, const struct workload *trace,
                                     GError **error);

/* Returns the element at `index` of `transitions`, an array of struct transition. */
static inline const struct transition *get_transition(const GArray *transitions, size_t index)
{
    return &g_array_index(transitions, struct transition, index);
}

static inline bool transition_is_growth(const struct transition *transition)
{
    return grow_op_adds((enum grow_op)transition->op) &&
           transition->after.capacity > transition->before.capacity;
}

#endif
