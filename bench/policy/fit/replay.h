/* Replays a trace under several policies, and counts the rows that each policy mispredicts. */
#ifndef POLICY_FIT_REPLAY_H
#define POLICY_FIT_REPLAY_H

#include "model/simulation.h"
#include "policy/spec.h"

enum mismatch_kind {
    MISMATCH_CAPACITY,
    MISMATCH_SIZE,
    MISMATCH_SIMULATION_ERROR, /* The cause is the `error` of the candidate's simulation. */
};

/* A trace row that differs from the simulation. */
struct replay_mismatch {
    enum mismatch_kind kind;
    size_t line_number;
    char *array_name, *op_name; /* Owned by the candidate. */
    size_t element_count;       /* The row's `count` column. */
    size_t recorded_size, recorded_capacity;
    size_t expected_size, expected_capacity;
};

struct replay_candidate {
    const struct policy_spec *spec;
    struct simulation simulation;
    size_t mismatch_count;
    size_t mismatch_counts_by_op[STEP_LAST_OP + 1];
    struct replay_mismatch first_mismatch; /* Valid if `mismatch_count` is not 0. */
};

struct trace_replay {
    /* Of struct replay_candidate, stably sorted by ascending `mismatch_count`. */
    GArray *candidates;
    size_t observed_row_count; /* The number of rows that record a capacity. */
};

/* Returns a replay with no candidates. The caller releases the result with replay_clear(). */
struct trace_replay replay_new(void);
void replay_clear(struct trace_replay *replay);

/*
 * Replays `trace` once under the `spec_count` policies in `specs`, and adds each policy to
 * `replay->candidates`. Returns false and sets `error` if `trace` is invalid.
 */
bool replay_add_candidates(struct trace_replay *replay, const struct policy_spec *const *specs,
                           size_t spec_count, const struct workload *trace, size_t elem_size,
                           GError **error);

static inline const struct replay_candidate *replay_get_candidate(const struct trace_replay *replay,
                                                                  size_t index)
{
    return &g_array_index(replay->candidates, struct replay_candidate, index);
}

#endif
