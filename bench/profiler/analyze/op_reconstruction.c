#include "profiler/analyze/op_reconstruction.h"

#include "workload/stream.h"

struct op_log_builder {
    struct op_reconstruction *reconstruction;
    struct grow_array_config config;
    struct grow_state state; /* The array's state after the last op of `op_log`. */
    struct op_log op_log;
    size_t block_resize_count; /* The `resize_count` of the current block. */
};

/* The result of dry_run_op: the array state and resize count after a simulated op. */
struct dry_run_result {
    bool ok;
    struct grow_state state;
    size_t resize_count;
};

bool simulate_reconstructed_op(const struct reconstructed_op *op, struct grow_model *model,
                               struct grow_state *state)
{
    const struct grow_step step = make_step(op->op, 0, 0, op->element_count);
    const size_t index = op->op == GROW_OP_REMOVE ? state->size - op->element_count : 0;
    const struct grow_round_ops block = {
        .operation_count = 1, .operations = {{.op = op->op, .index = index, .count = step.count}}};
    return grow_model_run(model, state, &block, step.round_count * op->round_count, 1) == GROW_OK;
}

static struct reconstructed_op make_single_op(enum grow_op op, size_t element_count)
{
    return (struct reconstructed_op){.op = op, .element_count = element_count, .round_count = 1};
}

static struct dry_run_result dry_run_op(const struct op_log_builder *builder,
                                        struct reconstructed_op op)
{
    struct dry_run_result result = {.state = builder->state};
    struct grow_model model = {
        .config = builder->config,
        .totals = {.size = builder->state.size, .capacity = builder->state.capacity},
        .max_iterations = 2 * builder->block_resize_count + 16};
    result.ok = simulate_reconstructed_op(&op, &model, &result.state);
    result.resize_count = (size_t)model.totals.sums[GROW_SUM_RESIZES];
    return result;
}

/*
 * Appends `op` to `builder->op_log`, adds `resize_count` to its total, and sets `builder->state` to
 * `new_state`. Merges a GROW_OP_APPEND or GROW_OP_POP into a preceding op of the same kind.
 */
static void append_op(struct op_log_builder *builder, struct reconstructed_op op,
                      struct grow_state new_state, size_t resize_count)
{
    GArray *ops = builder->reconstruction->ops;
    struct op_log *op_log = &builder->op_log;
    builder->state = new_state;
    op_log->resize_count += resize_count;
    op.size = new_state.size;
    op.capacity = new_state.capacity;

    const bool is_mergeable = op.op == GROW_OP_APPEND || op.op == GROW_OP_POP;
    if (is_mergeable && op_log->op_count > op_log->inherited_op_count) {
        struct reconstructed_op *last_op =
            &g_array_index(ops, struct reconstructed_op, ops->len - 1);
        if (last_op->op == op.op) {
            op.element_count += last_op->element_count;
            *last_op = op;
            return;
        }
    }
    g_array_append_val(ops, op);
    op_log->op_count++;
    op_log->row_count += op.round_count;
}

/*
 * Appends `op` with the state and resize count in `result`, the output of dry_run_op. Updates
 * `guessed_ops`.
 */
static void append_op_with_dry_run_result(struct op_log_builder *builder,
                                          struct reconstructed_op op,
                                          const struct dry_run_result *result)
{
    static const unsigned guess_flags[GROW_OP_FREE] = {
        [GROW_OP_EXTEND] = GUESSED_BULK_ADD, [GROW_OP_NEW] = GUESSED_BULK_ADD,
        [GROW_OP_RESERVE] = GUESSED_RESERVE, [GROW_OP_POP] = GUESSED_POP,
        [GROW_OP_REMOVE] = GUESSED_POP,      [GROW_OP_SHRINK] = GUESSED_POP};
    append_op(builder, op, result->state, result->resize_count);
    builder->reconstruction->guessed_ops |= guess_flags[op.op];
}

/*
 * Appends `op` to `builder->op_log` regardless of the resulting capacity. Does nothing if
 * dry_run_op fails.
 */
static void append_op_unchecked(struct op_log_builder *builder, struct reconstructed_op op)
{
    const struct dry_run_result result = dry_run_op(builder, op);
    if (result.ok)
        append_op_with_dry_run_result(builder, op, &result);
}

/* Appends `op` and returns true if it reaches `capacity` in exactly `resize_count` resizes. */
static bool try_append_op(struct op_log_builder *builder, struct reconstructed_op op,
                          size_t capacity, size_t resize_count)
{
    const struct dry_run_result result = dry_run_op(builder, op);
    if (!result.ok || result.state.capacity != capacity || result.resize_count != resize_count)
        return false;
    append_op_with_dry_run_result(builder, op, &result);
    return true;
}

/* Appends one `op` and returns true if it reaches `capacity` in exactly one resize. */
static bool try_append_resizing_op(struct op_log_builder *builder, enum grow_op op,
                                   size_t element_count, size_t capacity)
{
    return try_append_op(builder, make_single_op(op, element_count), capacity, 1);
}

/* Appends a GROW_OP_APPEND that increases the size to MIN(`size`, capacity), without a resize. */
static void fill_array_to_size(struct op_log_builder *builder, size_t size)
{
    struct grow_state new_state = builder->state;
    new_state.size = MIN(size, new_state.capacity);
    if (new_state.size > builder->state.size)
        append_op(builder, make_single_op(GROW_OP_APPEND, new_state.size - builder->state.size),
                  new_state, 0);
}

/*
 * If the policy grows the full array to `capacity`, appends a GROW_OP_APPEND up to size
 * `old_capacity + 1` and returns true. This is the fast path for nearly every capacity increase, so
 * it calls the policy directly instead of dry_run_op.
 */
static bool try_grow_array_by_appending(struct op_log_builder *builder, size_t capacity)
{
    const struct grow_array_config *config = &builder->config;
    const size_t old_capacity = builder->state.capacity;
    struct grow_request request = grow_make_append_request(old_capacity, config->elem_size);
    request.has_buffer = builder->state.has_buffer;
    if (config->policy->capacity(config->policy, &request) != capacity)
        return false;
    append_op(builder, make_single_op(GROW_OP_APPEND, old_capacity + 1 - builder->state.size),
              grow_make_state(config, old_capacity + 1, capacity), 1);
    return true;
}

/*
 * Bisects [`min_size`, `max_size`] for a new size at which the bulk `op` resizes to `capacity`,
 * starting with `max_size`. Appends that op and returns true if there is one.
 */
static bool try_append_bulk_op(struct op_log_builder *builder, enum grow_op op, size_t min_size,
                               size_t max_size, size_t capacity)
{
    const size_t old_size = builder->state.size;
    size_t new_size = max_size;
    while (min_size <= max_size) {
        const size_t element_count = MAX(new_size, old_size) - MIN(new_size, old_size);
        const struct dry_run_result result = dry_run_op(builder, make_single_op(op, element_count));
        if (result.ok && result.state.capacity == capacity)
            return try_append_resizing_op(builder, op, element_count, capacity);
        if (result.ok && result.state.capacity < capacity)
            min_size = new_size + 1;
        else if (new_size > 0)
            max_size = new_size - 1;
        else
            return false;
        new_size = min_size + (max_size - min_size) / 2;
    }
    return false;
}

/*
 * Appends an op that grows the array to `capacity` and is consistent with `length`, the new block's
 * final length. Returns false if there is no such op.
 */
static bool try_append_growth_op(struct op_log_builder *builder, size_t capacity, size_t length)
{
    const size_t old_capacity = builder->state.capacity;
    if (length > old_capacity) {
        if (try_grow_array_by_appending(builder, capacity))
            return true;
        if (try_append_bulk_op(builder, GROW_OP_EXTEND, old_capacity + 1, length, capacity))
            return true;
    }
    const bool is_created_full = builder->op_log.op_count == 0 && length == capacity;
    if (is_created_full && try_append_resizing_op(builder, GROW_OP_NEW, length, capacity))
        return true;
    return try_append_resizing_op(builder, GROW_OP_RESERVE, MAX(length, old_capacity + 1),
                                  capacity);
}

/*
 * Appends to `builder->op_log` the first candidate op that grows the array to exactly `capacity`.
 * If there is none, appends a GROW_OP_RESERVE of `capacity`. `length` is the final number of
 * elements in the new block.
 */
static void reconstruct_growth(struct op_log_builder *builder, size_t capacity, size_t length)
{
    const bool is_initial_reserve = builder->op_log.op_count == 0 &&
                                    capacity == builder->reconstruction->initial_reserve_capacity;
    if (is_initial_reserve && try_append_resizing_op(builder, GROW_OP_RESERVE, capacity, capacity))
        return;
    if (try_append_growth_op(builder, capacity, length))
        return;
    if (try_grow_array_by_appending(builder, capacity))
        return;
    if (try_append_resizing_op(builder, GROW_OP_RESERVE, capacity, capacity))
        return;
    if (try_append_bulk_op(builder, GROW_OP_EXTEND, builder->state.capacity + 1, capacity,
                           capacity))
        return;
    append_op_unchecked(builder, make_single_op(GROW_OP_RESERVE, capacity));
}

/* Appends ops that grow to `capacity` in `growth_count` equal steps; `growth_count` is above 1. */
static void reconstruct_growth_run(struct op_log_builder *builder, size_t capacity,
                                   size_t growth_count)
{
    const size_t increase = capacity - builder->state.capacity;
    const size_t step = MAX(1, increase / growth_count);
    fill_array_to_size(builder, builder->state.capacity);
    if (try_append_op(builder, make_single_op(GROW_OP_APPEND, increase - step + 1), capacity,
                      growth_count))
        return;
    append_op_unchecked(builder,
                        (struct reconstructed_op){.op = GROW_OP_EXTEND,
                                                  .element_count = step,
                                                  .round_count = MIN(growth_count, increase) - 1});
    if (builder->state.capacity < capacity)
        reconstruct_growth(builder, capacity, capacity);
}

/*
 * Appends to `builder->op_log` the ops that shrink the array to `capacity`. Tries GROW_OP_POP and
 * then GROW_OP_REMOVE. If the policy shrinks to `capacity` for neither op, sets the size to
 * `capacity` and appends GROW_OP_SHRINK.
 */
static void reconstruct_shrink(struct op_log_builder *builder, size_t capacity)
{
    const size_t size = builder->state.size;
    const size_t threshold = MIN(size, builder->state.shrink_below);
    if (threshold && try_append_resizing_op(builder, GROW_OP_POP, size - threshold + 1, capacity))
        return;
    if (size && try_append_bulk_op(builder, GROW_OP_REMOVE, 0, MIN(size - 1, capacity), capacity))
        return;
    fill_array_to_size(builder, capacity);
    if (size > capacity)
        append_op_unchecked(builder, make_single_op(GROW_OP_REMOVE, size - capacity));
    if (builder->state.capacity > capacity)
        append_op_unchecked(builder, make_single_op(GROW_OP_SHRINK, 0));
}

/* Returns the estimated number of elements in `block`. `next_block` is NULL for the last block. */
static size_t estimate_block_length(const struct op_log_builder *builder,
                                    const struct history_block *block,
                                    const struct history_block *next_block)
{
    const struct inferred_policy *policy = builder->reconstruction->policy;
    const size_t capacity = block_get_capacity(block, policy);
    const size_t length = MIN(capacity, block_get_length(block, policy) + policy->headroom);
    const bool is_nearly_full = length >= capacity - capacity / 16;
    if (!next_block || !is_nearly_full)
        return length;

    /*
     * If `block` is measured as full but is then shrunk to a `next_capacity` above the previous
     * block's capacity, the program initialized the unused capacity. The true length is then
     * `next_capacity`.
     */
    const size_t next_capacity = block_get_capacity(next_block, policy);
    const bool is_shrunk_to_fit =
        next_capacity > builder->state.capacity && next_capacity < capacity &&
        !grow_get_policy_shrink_threshold(builder->config.policy, capacity, policy->elem_size);
    return is_shrunk_to_fit ? MIN(length, next_capacity) : length;
}

static void reconstruct_block_ops(struct op_log_builder *builder, const struct history_block *block,
                                  const struct history_block *next_block)
{
    const size_t capacity = block_get_capacity(block, builder->reconstruction->policy);
    builder->block_resize_count = block->resize_count;
    if (capacity < builder->state.capacity) {
        /* A shrunk block contains stale elements, so its measured length is ignored. */
        reconstruct_shrink(builder, capacity);
        return;
    }
    const size_t length = estimate_block_length(builder, block, next_block);
    if (capacity > builder->state.capacity) {
        if (block->resize_count > 1)
            reconstruct_growth_run(builder, capacity, block->resize_count);
        else
            reconstruct_growth(builder, capacity, length);
    }
    fill_array_to_size(builder, length);
    if (block->flags & KEY_INHERITED) {
        builder->op_log.inherited_op_count = builder->op_log.op_count;
        builder->op_log.resize_count = 0;
    }
}

/*
 * Appends a GROW_OP_SHRINK if the final `size` equals `capacity`. The profiler cannot observe a
 * shrink of a full array, which is a no-op, but the op would resize the array under another policy.
 */
static void append_unobserved_shrink(struct op_log_builder *builder)
{
    const struct op_log *op_log = &builder->op_log;
    const struct grow_state *state = &builder->state;
    if (!op_log->op_count || !state->size || state->size != state->capacity)
        return;
    const struct reconstructed_op *ops = op_reconstruction_get_ops(builder->reconstruction, op_log);
    if (ops[op_log->op_count - 1].op == GROW_OP_SHRINK)
        return;
    const struct reconstructed_op shrink = make_single_op(GROW_OP_SHRINK, 0);
    const struct dry_run_result result = dry_run_op(builder, shrink);
    if (result.ok && result.state.capacity == state->capacity)
        append_op_with_dry_run_result(builder, shrink, &result);
}

static void update_initial_reserve_capacity(struct op_reconstruction *reconstruction,
                                            const struct op_log *op_log)
{
    const double array_count = op_log->history->array_count;
    if (!op_log->op_count || array_count <= reconstruction->initial_reserve_array_count)
        return;
    const struct reconstructed_op *first_op = op_reconstruction_get_ops(reconstruction, op_log);
    if (first_op->op == GROW_OP_RESERVE && first_op->element_count == first_op->capacity) {
        reconstruction->initial_reserve_capacity = first_op->capacity;
        reconstruction->initial_reserve_array_count = array_count;
    }
}

void op_reconstruction_add_history(struct op_reconstruction *reconstruction,
                                   const struct array_history *history, const GArray *blocks)
{
    struct op_log_builder builder = {
        .reconstruction = reconstruction,
        .config = inferred_policy_get_config(reconstruction->policy),
        .op_log = {.history = history, .first_op_index = reconstruction->ops->len}};
    for (size_t i = 0; i < blocks->len; i++) {
        const struct history_block *block = &g_array_index(blocks, struct history_block, i);
        reconstruct_block_ops(&builder, block, i + 1 < blocks->len ? block + 1 : nullptr);
    }
    if (reconstruction->shrinks_to_fit && !history->is_peak_snapshot)
        append_unobserved_shrink(&builder);
    update_initial_reserve_capacity(reconstruction, &builder.op_log);
    g_array_append_val(reconstruction->op_logs, builder.op_log);
}

/*
 * Returns whether `totals` indicates a shrink to fit: between 0.25 and 1 shrinks per array, and
 * fewer than `elem_size` unused bytes per array.
 */
static bool detect_shrink_to_fit(const struct log_resize_totals *totals, size_t elem_size)
{
    return totals->shrink_count > totals->array_count / 4 &&
           totals->shrink_count <= totals->array_count &&
           totals->wasted_bytes < totals->array_count * elem_size;
}

struct op_reconstruction op_reconstruction_create(const struct call_site_aggregate *call_site,
                                                  struct inferred_policy *policy)
{
    const guint history_count = call_site->histories->len;
    return (struct op_reconstruction){
        .policy = policy,
        .ops = g_array_sized_new(false, false, sizeof(struct reconstructed_op), history_count + 1),
        .op_logs = g_array_sized_new(false, false, sizeof(struct op_log), history_count),
        .shrinks_to_fit = detect_shrink_to_fit(&call_site->totals, policy->elem_size)};
}

void op_reconstruction_clear(struct op_reconstruction *reconstruction)
{
    g_array_unref(reconstruction->ops);
    g_array_unref(reconstruction->op_logs);
}
