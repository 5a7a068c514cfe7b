#include "policy/fit/replay.h"

/*
 * One pass over a trace. To save memory, only the array at `current_array_index` has a struct
 * grow_state per candidate; the other arrays are in `packed_states`.
 */
struct replay_pass {
    struct replay_candidate *candidates;
    size_t candidate_count;
    struct grow_state *states; /* The state of the current array under each candidate. */
    uint32_t current_array_index;
    /* One element per array, of size_t values: the size, then 2 * capacity + has_buffer for each
     * candidate. */
    GArray *packed_states;
    size_t observed_row_count;
};

static enum mismatch_kind classify_mismatch(const struct simulation *simulation,
                                            const struct observation *observation)
{
    if (simulation->error)
        return MISMATCH_SIMULATION_ERROR;
    return observation->has_size_mismatch ? MISMATCH_SIZE : MISMATCH_CAPACITY;
}

static void record_candidate_mismatch(struct replay_candidate *candidate,
                                      const struct grow_step *step,
                                      const struct observation *observation,
                                      const struct grow_state *state)
{
    if (!candidate->mismatch_count)
        candidate->first_mismatch =
            (struct replay_mismatch){.kind = classify_mismatch(&candidate->simulation, observation),
                                     .line_number = observation->line_number,
                                     .array_name = g_strdup(observation->array_name),
                                     .op_name = g_strdup(observation->op_name),
                                     .element_count = step->round_count * step->count,
                                     .recorded_size = observation->size,
                                     .recorded_capacity = observation->capacity,
                                     .expected_size = state->size,
                                     .expected_capacity = state->capacity};
    candidate->mismatch_count++;
    candidate->mismatch_counts_by_op[step->kind]++;
}

/*
 * Sets the capacity of `state` to `capacity`, so that a mismatch does not propagate to later rows.
 */
static void resynchronize_capacity(struct simulation *simulation, struct grow_state *state,
                                   size_t capacity)
{
    struct grow_model *model = &simulation->model;
    const size_t total_capacity =
        grow_add_saturating(model->totals.capacity - state->capacity, capacity);
    if (simulation->error || capacity < state->size ||
        !grow_is_allocatable(total_capacity, model->config.elem_size))
        return;
    model->totals.capacity = total_capacity;
    *state = grow_make_state(&model->config, state->size, capacity);
}

static size_t *get_packed_state(const struct replay_pass *pass, uint32_t array_index)
{
    return &g_array_index(pass->packed_states, size_t, array_index * (1 + pass->candidate_count));
}

/*
 * Packs the states of array `pass->current_array_index`, and unpacks the states of array
 * `array_index`.
 */
static void swap_current_array_states(struct replay_pass *pass, uint32_t array_index)
{
    const uint32_t max_index = MAX(array_index, pass->current_array_index);
    if (max_index >= pass->packed_states->len)
        g_array_set_size(pass->packed_states, max_index + 1);
    size_t *outgoing = get_packed_state(pass, pass->current_array_index);
    const size_t *incoming = get_packed_state(pass, array_index);
    for (size_t i = 0; i < pass->candidate_count; i++) {
        const struct simulation *simulation = &pass->candidates[i].simulation;
        struct grow_state *state = &pass->states[i];
        if (simulation->error)
            continue;
        outgoing[0] = state->size;
        outgoing[1 + i] = 2 * state->capacity + state->has_buffer;
        const size_t capacity = incoming[1 + i] / 2;
        if (state->capacity != capacity)
            *state = grow_make_state(&simulation->model.config, 0, capacity);
        state->size = incoming[0];
        state->has_buffer = incoming[1 + i] % 2;
    }
    pass->current_array_index = array_index;
}

/*
 * A step_sink callback that simulates `step` under each candidate, and compares the resulting state
 * with `observation`.
 */
static bool replay_step(void *user_data, const struct grow_step *step,
                        const struct observation *observation, GError **)
{
    struct replay_pass *pass = user_data;
    const bool has_capacity =
        observation && observation->has_capacity && step->kind != GROW_OP_FREE;
    const bool has_wrong_size = observation && observation->has_size_mismatch;
    pass->observed_row_count += has_capacity;
    if (step->array_index != pass->current_array_index)
        swap_current_array_states(pass, step->array_index);
    for (size_t i = 0; i < pass->candidate_count; i++) {
        struct replay_candidate *candidate = &pass->candidates[i];
        struct simulation *simulation = &candidate->simulation;
        struct grow_state *state = &pass->states[i];
        simulation_apply_step(simulation, step, state);
        const bool has_wrong_capacity =
            has_capacity && (simulation->error || state->capacity != observation->capacity);
        if (has_wrong_size || has_wrong_capacity) {
            record_candidate_mismatch(candidate, step, observation, state);
            resynchronize_capacity(simulation, state,
                                   has_capacity ? observation->capacity : state->capacity);
        }
    }
    return true;
}

static void clear_replay_candidate(void *element)
{
    struct replay_candidate *candidate = element;
    simulation_clear(&candidate->simulation);
    g_free(candidate->first_mismatch.array_name);
    g_free(candidate->first_mismatch.op_name);
}

static int compare_mismatch_counts(const void *a, const void *b)
{
    const struct replay_candidate *left = a, *right = b;
    return (left->mismatch_count > right->mismatch_count) -
           (left->mismatch_count < right->mismatch_count);
}

struct trace_replay replay_new(void)
{
    GArray *candidates = g_array_new(false, false, sizeof(struct replay_candidate));
    g_array_set_clear_func(candidates, clear_replay_candidate);
    return (struct trace_replay){.candidates = candidates};
}

void replay_clear(struct trace_replay *replay)
{
    g_clear_pointer(&replay->candidates, g_array_unref);
}

bool replay_add_candidates(struct trace_replay *replay, const struct policy_spec *const *specs,
                           size_t spec_count, const struct workload *trace, size_t elem_size,
                           GError **error)
{
    g_autofree struct replay_candidate *candidates = g_new0(struct replay_candidate, spec_count);
    for (size_t i = 0; i < spec_count; i++) {
        candidates[i].spec = specs[i];
        candidates[i].simulation = policy_init_simulation(specs[i], elem_size, GROW_LAYOUT_FLAT, 0);
    }
    g_autofree struct grow_state *states = g_new0(struct grow_state, spec_count);
    g_autoptr(GArray) packed_states =
        g_array_new(false, true, (guint)((1 + spec_count) * sizeof(size_t)));
    struct replay_pass pass = {.candidates = candidates,
                               .candidate_count = spec_count,
                               .states = states,
                               .packed_states = packed_states};
    const struct step_sink sink = {
        .emit_step = replay_step, .user_data = &pass, .accepts_size_mismatch = true};
    const bool ok = trace->kind->stream_steps(trace, 0, &sink, error);

    replay->observed_row_count = pass.observed_row_count;
    g_array_append_vals(replay->candidates, candidates, (guint)spec_count);
    g_array_sort(replay->candidates, compare_mismatch_counts);
    return ok;
}
