#include "model/simulation.h"

#include "util/large_block.h"

#include <string.h>

static_assert((int)STEP_MAX_OPS <= GROW_MAX_ROUND_OPS,
              "a grow_round_ops must hold every op of a step");

char *format_request(const struct grow_request *request)
{
    return g_strdup_printf("need=%zu, cap=%zu, size=%zu, elem=%zu", request->need,
                           request->capacity, request->size, request->elem_size);
}

/* Returns false and sets `simulation->error` if `required_size` exceeds `simulation->max_size`. */
[[gnu::cold]] static bool check_max_size(struct simulation *simulation, size_t required_size)
{
    simulation->exceeded_max_size = simulation->max_size && required_size > simulation->max_size;
    if (simulation->exceeded_max_size)
        return FAIL(&simulation->error, EXIT_USAGE,
                    "refused: the workload needs %zu elements, and the policy has max=%zu",
                    required_size, simulation->max_size);
    return true;
}

/* Sets `simulation->error` from `status`, the failed result of grow_model_run. */
[[gnu::cold]] static void set_model_error(struct simulation *simulation, enum grow_status status)
{
    const struct grow_model *model = &simulation->model;
    /*
     * An offset array's request includes the capacity before its head, so `request.need` is checked
     * against `max_size` again.
     */
    if (!check_max_size(simulation, model->request.need))
        return;

    g_autofree char *request_text = format_request(&model->request);
    GError **error = &simulation->error;
    if (model->exceeded_max_iterations)
        g_set_error(error, BENCH_ERROR, EXIT_UNMEASURED,
                    "the model's budget of %d resizes per step is exceeded; use a smaller n, or "
                    "linear: or exact-fit, which have a closed form",
                    GROW_MODEL_MAX_ITERATIONS);
    else if (status == GROW_EPOLICY)
        g_set_error(error, BENCH_ERROR, EXIT_FINDING,
                    "faulty policy: it returns %zu, below the need, for %s",
                    model->returned_capacity, request_text);
    else if (status == GROW_EOVERFLOW && grow_op_removes(model->request.op))
        g_set_error(error, BENCH_ERROR, EXIT_FINDING,
                    "faulty policy: its shrink grows the array to %zu, an overflow, for %s",
                    model->returned_capacity, request_text);
    else if (status == GROW_EOVERFLOW)
        g_set_error(error, BENCH_ERROR, EXIT_USAGE,
                    "overflow: at %s the capacity would exceed PTRDIFF_MAX bytes; use a smaller "
                    "size or --elem-size",
                    request_text);
    else
        g_set_error(error, BENCH_ERROR, EXIT_USAGE, "%s, at %s", grow_status_text(status),
                    request_text);
}

/* Fills `round_ops` with the operations in one round of `step`. */
static inline void build_round_ops(const struct grow_step *step, struct grow_round_ops *round_ops)
{
    const struct grow_step_round_ops step_ops = grow_step_get_round_ops(step->kind);
    round_ops->operation_count = step_ops.op_count;
    for (size_t i = 0; i < step_ops.op_count; i++) {
        const enum grow_op op = step_ops.ops[i];
        round_ops->operations[i] = (struct grow_operation){
            .op = op,
            .is_relative_to_size = step_ops.op_count > 1 && op == GROW_OP_RESERVE,
            .index = step->index,
            .count = step->count,
        };
    }
}

/*
 * Returns the maximum size that `round_count` rounds of `round_ops` require, from `initial_size`.
 */
static size_t compute_peak_required_size(const struct grow_round_ops *round_ops,
                                         size_t initial_size, size_t round_count)
{
    size_t first_round_peak = initial_size, size = initial_size;
    for (size_t i = 0; i < round_ops->operation_count; i++) {
        size_t required_size;
        grow_get_required_size(size, &round_ops->operations[i], &required_size);
        first_round_peak = grow_max(first_round_peak, required_size);
        if (round_ops->operations[i].op != GROW_OP_RESERVE)
            size = required_size;
    }
    const size_t growth_per_round = size > initial_size ? size - initial_size : 0;
    return grow_add_saturating(first_round_peak,
                               grow_mul_saturating(round_count - 1, growth_per_round));
}

static void add_inline_capacity(struct simulation *simulation, size_t array_count,
                                bool is_retroactive)
{
    struct grow_model *model = &simulation->model;
    const size_t capacity = grow_mul_saturating(array_count, model->config.inline_capacity);
    if (!capacity || simulation->error)
        return;
    if (!grow_is_allocatable(grow_add_saturating(model->totals.peak_capacity, capacity),
                             model->config.elem_size))
        g_set_error(&simulation->error, BENCH_ERROR, EXIT_USAGE,
                    "overflow: the inline capacity of %zu arrays would exceed PTRDIFF_MAX bytes",
                    array_count);
    grow_totals_add_inline_capacity(&model->totals, capacity, is_retroactive);
}

/*
 * Initializes the inline arrays of `step` at their first op, and adds their inline capacity to
 * `simulation->model.totals`. The inline capacity counts from the start of the workload if
 * `step->array_count` is above 1 and the arrays were never freed, and otherwise from this op.
 */
static void initialize_inline_arrays(struct simulation *simulation, const struct grow_step *step,
                                     struct grow_state *state)
{
    const struct grow_array_config *config = &simulation->model.config;
    const bool is_first_use = !state->was_freed;
    add_inline_capacity(simulation, step->array_count, is_first_use && step->array_count > 1);
    if (is_first_use)
        simulation->initialized_array_count += step->array_count;
    *state = grow_make_state(config, 0, config->inline_capacity);
}

/*
 * Adds `current_array_count` to `previous_array_count`, and sets `current_array_count` to 0. An
 * array that had no op counts as live from the start of the workload.
 */
static void close_current_array_group(struct simulation *simulation)
{
    const size_t unused_array_count =
        simulation->current_array_count - simulation->initialized_array_count;
    add_inline_capacity(simulation, unused_array_count, true);
    simulation->previous_array_count += simulation->current_array_count;
    simulation->current_array_count = 0;
    simulation->initialized_array_count = 0;
}

/*
 * Simulates `round_ops`, the operations of `step`, on `state`. Sets `simulation->error` on failure.
 */
static inline void simulate_step_operations(struct simulation *simulation,
                                            const struct grow_step *step,
                                            const struct grow_round_ops *round_ops,
                                            struct grow_state *state)
{
    struct grow_model *model = &simulation->model;
    if (GROW_UNLIKELY(model->config.inline_capacity) && !state->capacity && step->round_count)
        initialize_inline_arrays(simulation, step, state);
    const size_t round_count =
        step->kind == STEP_FILL ? state->capacity - state->size : step->round_count;
    if (round_count && model->config.policy->unrecorded)
        op_coverage_add_step(&simulation->used_features, step, round_ops, state);
    if (round_count && simulation->max_size &&
        !check_max_size(simulation,
                        compute_peak_required_size(round_ops, state->size, round_count)))
        return;
    const enum grow_status status =
        grow_model_run(model, state, round_ops, round_count, step->array_count);
    if (status != GROW_OK && !simulation->error)
        set_model_error(simulation, status);
}

/*
 * Implements simulation_apply_step with a prebuilt `round_ops`, which several simulations can
 * share.
 */
static inline void apply_step_with_round_ops(struct simulation *simulation,
                                             const struct grow_step *step,
                                             const struct grow_round_ops *round_ops,
                                             struct grow_state *state)
{
    simulation->step_count++;
    simulation->current_array_count =
        grow_max(simulation->current_array_count, step->array_index + step->array_count);
    if (step->kind == STEP_NEW_ARRAYS) {
        close_current_array_group(simulation);
    } else if (step->kind == STEP_END_SETUP) {
        simulation->setup_totals = simulation->model.totals;
        grow_totals_reset(&simulation->model.totals);
    } else if (step->kind == STEP_READ_RANDOM) {
        grow_totals_add_reads(&simulation->model.totals, step->round_count);
    } else if (round_ops->operation_count && !simulation->error) {
        simulate_step_operations(simulation, step, round_ops, state);
    }
}

void simulation_apply_step(struct simulation *simulation, const struct grow_step *step,
                           struct grow_state *state)
{
    struct grow_round_ops round_ops;
    build_round_ops(step, &round_ops);
    apply_step_with_round_ops(simulation, step, &round_ops, state);
}

void simulation_clear(struct simulation *simulation)
{
    g_clear_error(&simulation->error);
}

/*
 * With many live arrays, loading an array's states is a cache miss. Each step therefore passes
 * through a queue of PREFETCH_QUEUE_CAPACITY entries, so that prefetch_array_states() completes
 * before the step is applied.
 */
constexpr int PREFETCH_QUEUE_CAPACITY = 8;

struct queued_step {
    struct grow_step step;
    size_t line_number; /* The step's line in a trace, or 0. */
};

/* The simulations that share one pass over a workload. */
struct simulation_batch {
    struct simulation *simulations;
    size_t simulation_count;
    struct grow_state *states; /* Indexed by array_index * simulation_count + simulation index. */
    size_t array_capacity;     /* The number of arrays for which `states` is allocated. */
    struct queued_step queue[PREFETCH_QUEUE_CAPACITY]; /* A ring buffer. */
    size_t enqueued_count, dequeued_count;
};

static size_t compute_state_bytes(const struct simulation_batch *batch, size_t array_count)
{
    return array_count * batch->simulation_count * sizeof *batch->states;
}

/*
 * Dequeues the oldest step of `batch->queue`, and applies the step to each of `batch->simulations`.
 */
static void dequeue_and_apply_step(struct simulation_batch *batch)
{
    const struct queued_step *entry =
        &batch->queue[batch->dequeued_count++ % PREFETCH_QUEUE_CAPACITY];
    const struct grow_step *step = &entry->step;
    struct grow_round_ops round_ops;
    build_round_ops(step, &round_ops);
    for (size_t i = 0; i < batch->simulation_count; i++) {
        struct simulation *simulation = &batch->simulations[i];
        const bool had_error = simulation->error;
        apply_step_with_round_ops(simulation, step, &round_ops,
                                  &batch->states[step->array_index * batch->simulation_count + i]);
        if (simulation->error && !had_error && entry->line_number)
            g_prefix_error(&simulation->error, "line %zu: ", entry->line_number);
    }
    if (step->kind == STEP_NEW_ARRAYS)
        memset(batch->states, 0, compute_state_bytes(batch, batch->array_capacity));
}

/* Grows `batch->states`, if necessary, to include the array at `array_index`. */
static inline void reserve_array_states(struct simulation_batch *batch, size_t array_index)
{
    if (array_index < batch->array_capacity || !batch->simulation_count)
        return;
    const size_t new_capacity = array_index + batch->array_capacity / 4 + 1;
    batch->states = large_block_grow(batch->states, compute_state_bytes(batch, new_capacity),
                                     compute_state_bytes(batch, batch->array_capacity));
    batch->array_capacity = new_capacity;
}

/*
 * Prefetches the states of array `array_index` in `batch`. Always inlined, because GCC may drop a
 * call to a function whose only effect is a prefetch.
 */
GROW_INLINE void prefetch_array_states(const struct simulation_batch *batch, size_t array_index)
{
    constexpr int CACHE_LINE_BYTES = 64;
    constexpr int MAX_PREFETCH_BYTES = 8 * CACHE_LINE_BYTES;
    const uintptr_t address = (uintptr_t)batch->states + compute_state_bytes(batch, array_index);
    const size_t bytes = MIN(compute_state_bytes(batch, 1) + CACHE_LINE_BYTES, MAX_PREFETCH_BYTES);
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((void *)(address + offset));
}

static bool enqueue_step(void *user_data, const struct grow_step *step,
                         const struct observation *observation, GError **)
{
    struct simulation_batch *batch = user_data;
    reserve_array_states(batch, step->array_index);
    prefetch_array_states(batch, step->array_index);
    if (batch->enqueued_count - batch->dequeued_count == PREFETCH_QUEUE_CAPACITY)
        dequeue_and_apply_step(batch);
    batch->queue[batch->enqueued_count++ % PREFETCH_QUEUE_CAPACITY] = (struct queued_step){
        .step = *step, .line_number = observation ? observation->line_number : 0};
    return true;
}

static void compute_final_counters(struct simulation *simulation)
{
    close_current_array_group(simulation);
    const struct grow_model *model = &simulation->model;
    const bool ok =
        grow_totals_get_counters(&model->totals, model->config.elem_size, simulation->counters);
    if (!ok && !simulation->error)
        g_set_error(&simulation->error, BENCH_ERROR, EXIT_UNMEASURED,
                    "overflow: the sums could exceed 128 bits; use fewer rounds");
}

bool simulate_workload(const struct workload *workload, size_t n, struct simulation *simulations,
                       size_t simulation_count, GError **error)
{
    struct simulation_batch batch = {.simulations = simulations,
                                     .simulation_count = simulation_count};
    const struct step_sink sink = {.emit_step = enqueue_step, .user_data = &batch};
    const bool ok = workload->kind->stream_steps(workload, n, &sink, error);
    while (batch.dequeued_count < batch.enqueued_count)
        dequeue_and_apply_step(&batch);
    large_block_free(batch.states, compute_state_bytes(&batch, batch.array_capacity));
    for (size_t i = 0; i < simulation_count; i++)
        compute_final_counters(&simulations[i]);
    return ok;
}
