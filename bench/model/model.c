#include "model/model.h"

/*
 * This file stores negative differences in unsigned types. Every total fits in its type, so adding
 * a wrapped difference yields the exact result by modular arithmetic.
 */

/*
 * Returns the sum of the arithmetic series of `term_count` terms from `first` to `last`. `first`
 * and `last` must be below 2^63.
 */
GROW_INLINE grow_u128 sum_arithmetic_series(size_t first, size_t last, grow_u128 term_count)
{
    return term_count * (first + last) / 2;
}

/*
 * Returns `dividend` / `divisor`. Skips the division for the common `divisor` of 1, because a
 * division doubles the cost of an iteration.
 */
GROW_INLINE size_t compute_quotient(size_t dividend, size_t divisor)
{
    return divisor > 1 ? dividend / divisor : dividend;
}

/* Returns the absolute value of a wrapped `difference`. */
GROW_INLINE size_t get_absolute_difference(size_t difference)
{
    return grow_min(difference, -difference);
}

/*
 * Plans `operation` on `state`, applies the plan to each of `array_count` arrays in turn, and
 * updates `model->totals`.
 */
GROW_INLINE enum grow_status apply_planned_op(struct grow_model *model, struct grow_state *state,
                                              const struct grow_operation *operation,
                                              size_t array_count)
{
    struct grow_totals *totals = &model->totals;
    struct grow_plan plan;
    enum grow_status status = grow_plan_operation(&model->config, state, operation, &plan);
    const struct grow_state *next = &plan.next;

    /* The first_ and last_ values are the totals after the op on the first and the last array. */
    const size_t other_capacity = totals->capacity - array_count * state->capacity;
    const size_t last_capacity =
        grow_add_saturating(other_capacity, grow_mul_saturating(array_count, next->capacity));
    if (status == GROW_OK && !grow_is_allocatable(last_capacity, model->config.elem_size))
        status = GROW_EOVERFLOW;
    if (GROW_UNLIKELY(status != GROW_OK)) {
        model->request = plan.request;
        model->returned_capacity = next->capacity;
        return status;
    }

    const size_t first_size = totals->size + next->size - state->size;
    const size_t first_capacity = totals->capacity + next->capacity - state->capacity;
    const size_t last_size = totals->size + array_count * (next->size - state->size);
    if (next->capacity != state->capacity && operation->op != GROW_OP_FREE) {
        /* A segmented array retains its existing segments, and copies no elements. */
        const size_t retained_capacity =
            model->config.layout == GROW_LAYOUT_SEGMENTED ? state->capacity : 0;
        const size_t copied_count = retained_capacity ? 0 : grow_min(state->size, next->size);
        const size_t requested_capacity =
            next->capacity - grow_min(retained_capacity, next->capacity);
        const size_t capacity_during_copy =
            grow_max(first_capacity, last_capacity) + state->capacity - retained_capacity;
        totals->sums[GROW_SUM_RESIZES] += array_count;
        totals->sums[GROW_SUM_REQUESTED] += (grow_u128)array_count * requested_capacity;
        totals->sums[GROW_SUM_COPIED] += (grow_u128)array_count * copied_count;
        totals->max_copied_count = grow_max(totals->max_copied_count, copied_count);
        totals->peak_capacity = grow_max(totals->peak_capacity, last_capacity);
        totals->peak_copy_capacity = grow_max(totals->peak_copy_capacity, capacity_during_copy);
    }
    totals->sums[GROW_SUM_OPS] += array_count;
    totals->sums[GROW_SUM_SHIFTED] +=
        (grow_u128)array_count * (plan.gap.count + plan.compaction.count);
    totals->sums[GROW_SUM_SIZE] += sum_arithmetic_series(first_size, last_size, array_count);
    totals->sums[GROW_SUM_CAPACITY] +=
        sum_arithmetic_series(first_capacity, last_capacity, array_count);
    totals->peak_unused_capacity =
        grow_max(totals->peak_unused_capacity,
                 grow_max(first_capacity - first_size, last_capacity - last_size));
    totals->size = last_size;
    totals->capacity = last_capacity;
    *state = *next;
    return GROW_OK;
}

/*
 * Returns whether grow_count_fast_path_elements alone determines if `operation` resizes an array of
 * `size` elements. Every other operation must go through the planner.
 */
GROW_INLINE bool has_fast_path(const struct grow_operation *operation, size_t size)
{
    if (operation->op == GROW_OP_INSERT)
        return operation->index <= size;
    return operation->op == GROW_OP_APPEND || operation->op == GROW_OP_EXTEND ||
           operation->op == GROW_OP_POP || operation->op == GROW_OP_POP_FRONT ||
           operation->is_relative_to_size;
}

/* Returns the size change of an `operation` that has a fast path. */
GROW_INLINE ptrdiff_t get_size_delta(const struct grow_operation *operation)
{
    if (operation->is_relative_to_size)
        return 0;
    return grow_op_removes(operation->op) ? -1 : (ptrdiff_t)operation->count;
}

/* The effect of one operation in the first round of a fast-path span. */
struct operation_effect {
    size_t slack; /* The result of grow_count_fast_path_elements minus `operation->count`. */
    size_t shifted_count;
    ptrdiff_t size_offset; /* The size after the operation minus the size before the round. */
    bool moves_head;
};

/*
 * Returns the decrease per round in the slack of `operation`. `size_delta` and `head_delta` are the
 * changes in size and head index per round.
 */
GROW_INLINE ptrdiff_t compute_slack_decrease(const struct grow_array_config *config,
                                             const struct grow_operation *operation,
                                             bool moves_head, ptrdiff_t size_delta,
                                             ptrdiff_t head_delta)
{
    if (grow_op_removes(operation->op))
        return -size_delta;
    if (config->layout != GROW_LAYOUT_OFFSET)
        return size_delta;
    return moves_head ? -head_delta : size_delta + head_delta;
}

/*
 * Applies, in closed form, up to `max_round_count` rounds of `operations` that need no resize and
 * no compaction. Returns the number of rounds applied, which is 0 if the next round needs the
 * planner.
 */
GROW_INLINE size_t apply_fast_path_rounds(struct grow_model *model, struct grow_state *state,
                                          const struct grow_operation *operations,
                                          size_t operation_count, size_t max_round_count,
                                          size_t array_count)
{
    const struct grow_array_config *config = &model->config;
    struct operation_effect effects[GROW_MAX_ROUND_OPS];
    ptrdiff_t size_delta = 0, head_delta = 0;

    for (size_t i = 0; i < operation_count; i++) {
        const struct grow_operation *operation = &operations[i];
        struct grow_state current = *state;
        current.size += (size_t)size_delta;
        current.head += (size_t)head_delta;
        if (!has_fast_path(operation, current.size))
            return 0;
        const size_t available_count = grow_count_fast_path_elements(config, &current, operation);
        if (available_count < operation->count)
            return 0;
        const ptrdiff_t op_size_delta = get_size_delta(operation);
        size_delta += op_size_delta;
        effects[i].slack = available_count - operation->count;
        effects[i].shifted_count = grow_plan_gap(config, &current, operation).count;
        effects[i].moves_head = grow_op_moves_head(config, &current, operation);
        effects[i].size_offset = size_delta;
        head_delta -= effects[i].moves_head ? op_size_delta : 0;
    }

    size_t round_count = max_round_count;
    for (size_t i = 0; i < operation_count && max_round_count > 1; i++) {
        const ptrdiff_t slack_decrease = compute_slack_decrease(
            config, &operations[i], effects[i].moves_head, size_delta, head_delta);
        if (slack_decrease > 0)
            round_count = grow_min(round_count,
                                   compute_quotient(effects[i].slack, (size_t)slack_decrease) + 1);
    }

    struct grow_totals *totals = &model->totals;
    const grow_u128 term_count = (grow_u128)round_count * array_count;
    const size_t last_round_offset = (round_count - 1) * (size_t)size_delta;
    for (size_t i = 0; i < operation_count; i++) {
        const struct operation_effect *effect = &effects[i];
        const enum grow_op op = operations[i].op;
        const size_t first_size = totals->size + (size_t)effect->size_offset;
        const size_t last_size =
            totals->size + array_count * (last_round_offset + (size_t)effect->size_offset);
        if (!effect->moves_head && (op == GROW_OP_INSERT || op == GROW_OP_POP_FRONT))
            totals->sums[GROW_SUM_SHIFTED] += sum_arithmetic_series(
                effect->shifted_count, effect->shifted_count + last_round_offset, term_count);
        totals->sums[GROW_SUM_OPS] += term_count;
        totals->sums[GROW_SUM_SIZE] += sum_arithmetic_series(first_size, last_size, term_count);
        totals->sums[GROW_SUM_CAPACITY] += term_count * totals->capacity;
        totals->peak_unused_capacity = grow_max(totals->peak_unused_capacity,
                                                totals->capacity - grow_min(first_size, last_size));
    }
    totals->size += array_count * round_count * (size_t)size_delta;
    state->size += round_count * (size_t)size_delta;
    if (head_delta) {
        const size_t head_increment =
            head_delta < 0 ? state->capacity - (size_t)-head_delta : (size_t)head_delta;
        state->head =
            (size_t)((state->head + (grow_u128)round_count * head_increment) % state->capacity);
    }
    return round_count;
}

/* The state of one call of grow_model_run. */
struct round_execution {
    struct grow_model *model;
    struct grow_state *state;
    const struct grow_round_ops *round_ops;
    size_t remaining_round_count;
    size_t array_count;
    size_t iteration_count;
};

/*
 * Implements run_model_iteration, which inlines this function with constant arguments to generate
 * specialized code.
 */
GROW_INLINE enum grow_status apply_next_rounds(struct round_execution *execution,
                                               const struct grow_operation *operations,
                                               size_t operation_count, size_t max_round_count,
                                               size_t array_count)
{
    const size_t fast_round_count =
        apply_fast_path_rounds(execution->model, execution->state, operations, operation_count,
                               max_round_count, array_count);
    if (fast_round_count) {
        execution->remaining_round_count -= fast_round_count;
        return GROW_OK;
    }

    execution->remaining_round_count--;
    enum grow_status status = GROW_OK;
    for (size_t i = 0; i < operation_count && status == GROW_OK; i++)
        status = apply_planned_op(execution->model, execution->state, &operations[i], array_count);
    return status;
}

/*
 * Applies up to `max_round_count` rounds of `execution` by the fast path. If the fast path applies
 * no round, applies one round by the planner.
 */
static enum grow_status run_model_iteration(struct round_execution *execution,
                                            size_t max_round_count)
{
    struct grow_model *model = execution->model;
    const size_t max_iterations =
        model->max_iterations ? model->max_iterations : GROW_MODEL_MAX_ITERATIONS;
    execution->iteration_count++;
    if (execution->iteration_count > max_iterations) {
        model->exceeded_max_iterations = true;
        return GROW_ERANGE;
    }

    const struct grow_round_ops *round_ops = execution->round_ops;
    if (round_ops->operation_count == 1 && execution->array_count == 1 &&
        model->config.layout == GROW_LAYOUT_FLAT) {
        /* Nearly every trace row matches one of these cases, so each has specialized code. */
        switch (round_ops->operations[0].op) {
        case GROW_OP_APPEND:
            return apply_next_rounds(execution,
                                     &(struct grow_operation){.op = GROW_OP_APPEND, .count = 1}, 1,
                                     max_round_count, 1);
        case GROW_OP_POP:
            return apply_next_rounds(execution,
                                     &(struct grow_operation){.op = GROW_OP_POP, .count = 1}, 1,
                                     max_round_count, 1);
        default:
            return apply_next_rounds(execution, round_ops->operations, 1, max_round_count, 1);
        }
    }
    return apply_next_rounds(execution, round_ops->operations, round_ops->operation_count,
                             max_round_count, execution->array_count);
}

/*
 * Returns whether the resize pattern from state `start` to state `end` is periodic: each later
 * period changes both the size and the capacity by `end->size` - `start->size`.
 */
static bool is_resize_pattern_periodic(const struct grow_array_config *config,
                                       const struct grow_state *start, const struct grow_state *end)
{
    const size_t size_delta = end->size - start->size;
    if (end->capacity - start->capacity != size_delta || end->head != start->head ||
        end->has_buffer != start->has_buffer)
        return false;
    if (size_delta == 0)
        return true;
    if (config->inline_capacity &&
        grow_min(start->capacity, end->capacity) == config->inline_capacity)
        return false;
    /* An offset array's compaction depends on its size, which differs between periods. */
    if (config->layout == GROW_LAYOUT_OFFSET && end->head != 0)
        return false;
    const size_t stride = config->policy->stride;
    return stride && (stride == 1 || get_absolute_difference(size_delta) % stride == 0);
}

/*
 * Returns the maximum increase (if `is_growing`) or decrease in size, in elements, over which the
 * resize pattern remains periodic. The limits are a capacity overflow, an empty or inline array,
 * and a wraparound of a ring's head.
 */
static size_t compute_max_size_change(const struct round_execution *execution, bool is_growing)
{
    const struct grow_model *model = execution->model;
    const struct grow_state *state = execution->state;
    if (is_growing)
        return PTRDIFF_MAX / model->config.elem_size - model->totals.capacity;
    return state->size - grow_min(state->size, state->head + model->config.inline_capacity);
}

/*
 * Skips whole periods in closed form. The previous `rounds_per_period` rounds were one period,
 * which began with `start_totals`. Each sum has a constant second difference between periods, so
 * running one more period determines the closed form. The final period is simulated, to update the
 * `peak_` fields of the totals.
 */
static enum grow_status skip_repeated_periods(struct round_execution *execution,
                                              const struct grow_totals *start_totals,
                                              size_t rounds_per_period)
{
    struct grow_totals *totals = &execution->model->totals;
    struct grow_state *state = execution->state;
    const struct grow_totals middle_totals = *totals;
    const size_t middle_head = state->head;
    const size_t rounds_after_period = execution->remaining_round_count - rounds_per_period;
    while (execution->remaining_round_count > rounds_after_period) {
        const enum grow_status status =
            run_model_iteration(execution, execution->remaining_round_count - rounds_after_period);
        if (status != GROW_OK)
            return status;
    }

    const size_t size_delta = totals->size - middle_totals.size;
    const size_t delta_magnitude = get_absolute_difference(size_delta);
    const bool is_growing = delta_magnitude == size_delta;
    size_t period_count = compute_quotient(execution->remaining_round_count, rounds_per_period);
    if (delta_magnitude) {
        const size_t max_size_change = compute_max_size_change(execution, is_growing);
        period_count = grow_min(period_count, compute_quotient(max_size_change, delta_magnitude));
    }
    if (period_count < 2 || state->head != middle_head)
        return GROW_OK;

    const size_t skip_count = period_count - 1;
    for (size_t i = 0; i < GROW_SUM_COUNT; i++) {
        const grow_u128 first_difference = totals->sums[i] - middle_totals.sums[i];
        const grow_u128 second_difference =
            first_difference - (middle_totals.sums[i] - start_totals->sums[i]);
        totals->sums[i] += first_difference * skip_count +
                           second_difference * ((grow_u128)skip_count * (skip_count + 1) / 2);
    }
    const size_t delta_per_array =
        is_growing ? compute_quotient(size_delta, execution->array_count) : size_delta;
    totals->size += skip_count * size_delta;
    totals->capacity += skip_count * size_delta;
    state->size += skip_count * delta_per_array;
    state->capacity += skip_count * delta_per_array;
    state->shrink_below = grow_get_shrink_threshold(&execution->model->config, state->capacity);
    execution->remaining_round_count -= skip_count * rounds_per_period;
    return GROW_OK;
}

/*
 * Runs the remaining rounds of `execution`, and skips the periods that Brent's cycle detection
 * algorithm finds.
 */
[[gnu::noinline]] static enum grow_status
run_with_cycle_detection(struct round_execution *execution)
{
    struct grow_totals checkpoint_totals;
    struct grow_state checkpoint_state = {};
    size_t checkpoint_remaining_count = 0; /* 0 means that there is no checkpoint. */
    size_t next_checkpoint_iteration = 0;
    enum grow_status status = GROW_OK;

    while (execution->remaining_round_count && status == GROW_OK) {
        /*
         * skip_repeated_periods runs the first period and does not skip the last, so at least three
         * periods must remain.
         */
        const size_t rounds_per_period =
            checkpoint_remaining_count - execution->remaining_round_count;
        if (checkpoint_remaining_count &&
            rounds_per_period <= execution->remaining_round_count / 3 &&
            is_resize_pattern_periodic(&execution->model->config, &checkpoint_state,
                                       execution->state)) {
            status = skip_repeated_periods(execution, &checkpoint_totals, rounds_per_period);
            checkpoint_remaining_count = 0;
            continue;
        }
        if (execution->iteration_count >= next_checkpoint_iteration) {
            checkpoint_totals = execution->model->totals;
            checkpoint_state = *execution->state;
            checkpoint_remaining_count = execution->remaining_round_count;
            next_checkpoint_iteration = 2 * execution->iteration_count + 1;
        }
        status = run_model_iteration(execution, execution->remaining_round_count);
    }
    return status;
}

/*
 * Returns whether to start cycle detection for `execution`. Most steps finish in fewer than
 * MIN_ITERATION_COUNT iterations, for which the overhead of cycle detection exceeds the time saved.
 */
GROW_INLINE bool should_detect_cycles(const struct round_execution *execution)
{
    constexpr size_t MIN_ROUND_COUNT = 5;
    constexpr size_t MIN_ITERATION_COUNT = 8;
    return execution->remaining_round_count >= MIN_ROUND_COUNT &&
           (execution->model->config.policy->stride ||
            execution->iteration_count >= MIN_ITERATION_COUNT);
}

enum grow_status grow_model_run(struct grow_model *model, struct grow_state *state,
                                const struct grow_round_ops *round_ops, size_t round_count,
                                size_t array_count)
{
    struct round_execution execution = {.model = model,
                                        .state = state,
                                        .round_ops = round_ops,
                                        .remaining_round_count = array_count ? round_count : 0,
                                        .array_count = array_count};
    enum grow_status status = GROW_OK;
    while (execution.remaining_round_count && status == GROW_OK) {
        if (should_detect_cycles(&execution))
            return run_with_cycle_detection(&execution);
        status = run_model_iteration(&execution, execution.remaining_round_count);
    }
    return status;
}

void grow_totals_add_inline_capacity(struct grow_totals *totals, size_t inline_capacity,
                                     bool is_retroactive)
{
    totals->capacity += inline_capacity;
    if (is_retroactive) {
        totals->sums[GROW_SUM_CAPACITY] += totals->sums[GROW_SUM_OPS] * inline_capacity;
        totals->peak_unused_capacity += totals->sums[GROW_SUM_OPS] ? inline_capacity : 0;
        totals->peak_capacity += inline_capacity;
        totals->peak_copy_capacity += inline_capacity;
    }
    totals->peak_capacity = grow_max(totals->peak_capacity, totals->capacity);
    totals->peak_copy_capacity = grow_max(totals->peak_copy_capacity, totals->capacity);
}

void grow_totals_add_reads(struct grow_totals *totals, size_t read_count)
{
    if (!read_count)
        return;
    totals->sums[GROW_SUM_OPS] += read_count;
    totals->sums[GROW_SUM_SIZE] += (grow_u128)read_count * totals->size;
    totals->sums[GROW_SUM_CAPACITY] += (grow_u128)read_count * totals->capacity;
    totals->peak_unused_capacity =
        grow_max(totals->peak_unused_capacity, totals->capacity - totals->size);
}

void grow_totals_reset(struct grow_totals *totals)
{
    const size_t size = totals->size, capacity = totals->capacity;
    *totals = (struct grow_totals){.size = size,
                                   .capacity = capacity,
                                   .peak_capacity = capacity,
                                   .peak_copy_capacity = capacity};
}

bool grow_totals_get_counters(const struct grow_totals *totals, size_t elem_size,
                              grow_u128 counters[METRIC_COUNT])
{
    const grow_u128 *sums = totals->sums;
    const grow_u128 elem_bytes = elem_size, op_count = sums[GROW_SUM_OPS];
    counters[METRIC_OPS] = op_count;
    counters[METRIC_SIZE] = totals->size;
    counters[METRIC_CAPACITY] = totals->capacity;
    counters[METRIC_REALLOCS] = sums[GROW_SUM_RESIZES];
    counters[METRIC_REQUESTED_BYTES] = sums[GROW_SUM_REQUESTED] * elem_bytes;
    counters[METRIC_COPY_BYTES] = sums[GROW_SUM_COPIED] * elem_bytes;
    counters[METRIC_LARGEST_COPY_BYTES] = totals->max_copied_count * elem_bytes;
    counters[METRIC_SHIFTED_BYTES] = sums[GROW_SUM_SHIFTED] * elem_bytes;
    counters[METRIC_WASTED_BYTES] = (totals->capacity - totals->size) * elem_bytes;
    counters[METRIC_PEAK_WASTED_BYTES] = totals->peak_unused_capacity * elem_bytes;
    counters[METRIC_MEAN_WASTED_BYTES] =
        op_count ? (sums[GROW_SUM_CAPACITY] - sums[GROW_SUM_SIZE]) * elem_bytes / op_count : 0;
    counters[METRIC_PEAK_BYTES] = totals->peak_capacity * elem_bytes;
    counters[METRIC_PEAK_COPY_BYTES] = totals->peak_copy_capacity * elem_bytes;
    counters[METRIC_MEAN_LIVE_BYTES] = op_count ? sums[GROW_SUM_SIZE] * elem_bytes / op_count : 0;

    /* One op adds at most twice the peak capacity to any sum. */
    const grow_u128 max_bytes_per_op = 2 * counters[METRIC_PEAK_BYTES];
    return !max_bytes_per_op || op_count <= ~(grow_u128)0 / max_bytes_per_op;
}
