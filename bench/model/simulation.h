/* Runs a workload's steps through the model. */
#ifndef MODEL_SIMULATION_H
#define MODEL_SIMULATION_H

#include "model/model.h"
#include "model/op_coverage.h"
#include "workload/workload.h"

/* The caller sets `model.config` and optionally `max_size`, and zeroes the other fields. */
struct simulation {
    struct grow_model model;
    struct grow_totals setup_totals;  /* The model's totals at STEP_END_SETUP. */
    grow_u128 counters[METRIC_COUNT]; /* The output of simulate_workload. */
    size_t max_size;                  /* The maximum size of one array, or 0 for no limit. */
    size_t step_count;
    size_t previous_array_count; /* The number of arrays before the last STEP_NEW_ARRAYS. */
    size_t current_array_count;  /* The number of arrays since the last STEP_NEW_ARRAYS. */
    /* With an inline layout, the number of current arrays that have had an op. */
    size_t initialized_array_count;
    /* The first failure: EXIT_FINDING for a faulty policy, EXIT_USAGE for a size overflow. */
    GError *error;
    bool exceeded_max_size;
    unsigned used_features; /* A feature mask; updated only if the policy sets `unrecorded`. */
};

/*
 * Applies `step` to `state`, the state of the step's array. Sets `simulation->error` on failure.
 * Does not modify `state` if `simulation->error` is already set.
 */
void simulation_apply_step(struct simulation *simulation, const struct grow_step *step,
                           struct grow_state *state);

/* Frees `simulation->error`. */
void simulation_clear(struct simulation *simulation);

/*
 * Runs `workload` at size `n` through all `simulations` in one pass, and sets their `counters`.
 * Returns false and sets `error` only if `workload->input` is invalid. A failure of the model sets
 * the `error` field of the affected simulation.
 */
bool simulate_workload(const struct workload *workload, size_t n, struct simulation *simulations,
                       size_t simulation_count, GError **error);

/*
 * Returns a new string that lists the features that `simulation` used and that its policy marks
 * `unrecorded`, or NULL.
 */
static inline char *simulation_format_unrecorded_ops(const struct simulation *simulation)
{
    return op_coverage_format_unrecorded(&simulation->model.config, simulation->used_features);
}

/* Formats `request` as a new string such as "need=5, cap=4, size=4, elem=8". */
char *format_request(const struct grow_request *request);

#endif
