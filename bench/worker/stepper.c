#include "worker/stepper.h"

#include "model/model.h"
#include "protocol/step_names.h"
#include "worker/reply.h"
#include "worker/scratch.h"
#include "worker/step_cursor.h"
#include "worker/watchdog.h"

/* Classifies the first step that modifies an array. Only FIRST_USE_SINGLE is initialized lazily. */
enum first_use { FIRST_USE_NONE, FIRST_USE_GROUP, FIRST_USE_SINGLE };

constexpr int POISON_BYTE = 0xa5;

static void *get_array(const struct stepper *stepper, size_t array_index)
{
    return stepper->arrays + array_index * stepper->config->loops->array_bytes;
}

static struct subject_snapshot get_snapshot(const struct stepper *stepper, size_t array_index)
{
    struct subject_snapshot snapshot = {};
    if (stepper->is_live[array_index])
        stepper->config->loops->get_snapshot(get_array(stepper, array_index), &snapshot);
    return snapshot;
}

/*
 * Runs all of `step` in one call to the subject. Returns the checksum of the popped or read
 * elements.
 */
static uint64_t run_whole_step(const struct stepper *stepper, const struct grow_step *step)
{
    const struct worker_config *config = stepper->config;
    return config->loops->run_steps(&config->context, stepper->arrays, 0, 1, step, 1);
}

static void emit_array_event(const struct stepper *stepper, const struct array_event *event)
{
    watchdog_end_call();
    if (stepper->event_callback)
        stepper->event_callback(stepper->user_data, event);
}

/* Exits with an error unless the array of `event` has `expected_size` and a sufficient capacity. */
static void check_size_and_capacity(const char *macro_name, const struct array_event *event,
                                    size_t expected_size)
{
    const struct subject_snapshot *after = &event->after;
    if (after->size != expected_size)
        reply_exit_with_error(
            "incorrect size: after %s on an array of %zu elements, ARRAY_SIZE is %zu; "
            "expected %zu\n",
            macro_name, event->before.size, after->size, expected_size);
    if (after->capacity < expected_size)
        reply_exit_with_error(
            "incorrect capacity: after %s, ARRAY_CAPACITY is %zu, for %zu elements\n", macro_name,
            after->capacity, expected_size);
}

[[gnu::cold]] static void init_array(struct stepper *stepper, size_t array_index)
{
    const struct worker_config *config = stepper->config;
    void *array = get_array(stepper, array_index);
    /*
     * Fill the array object with POISON_BYTE, so that an adapter that relies on zeroed memory fails
     * here instead of intermittently in a timed run.
     */
    memset(array, POISON_BYTE, config->loops->array_bytes);
    watchdog_begin_call("ARRAY_INIT", 0);
    config->loops->init_arrays(&config->context, array, 1);
    stepper->is_live[array_index] = true;
    watchdog_begin_call("ARRAY_SIZE, ARRAY_CAPACITY or ARRAY_DATA, just after ARRAY_INIT", 0);
    const struct array_event event = {.after = get_snapshot(stepper, array_index)};
    check_size_and_capacity("ARRAY_INIT", &event, 0);
    emit_array_event(stepper, &event);
}

static void ensure_array_initialized(struct stepper *stepper, size_t array_index)
{
    if (!stepper->is_live[array_index])
        init_array(stepper, array_index);
}

struct stepper stepper_create(const struct worker_config *config,
                              array_event_callback *event_callback, void *user_data)
{
    const struct grow_step_list *step_list = config->step_list;
    const struct stepper stepper = {.config = config,
                                    .event_callback = event_callback,
                                    .user_data = user_data,
                                    .arrays = worker_allocate_arrays(config, 1),
                                    .is_live = scratch_allocate(step_list->array_count),
                                    .first_uses = scratch_allocate(step_list->array_count)};
    for (struct step_cursor cursor = step_cursor_create(step_list); step_cursor_advance(&cursor);) {
        const struct grow_step *step = &cursor.step;
        const bool modifies_array = grow_step_get_round_ops(step->kind).op_count > 0;
        if (modifies_array && stepper.first_uses[step->array_index] == FIRST_USE_NONE)
            memset(stepper.first_uses + step->array_index,
                   step->array_count == 1 ? FIRST_USE_SINGLE : FIRST_USE_GROUP, step->array_count);
    }
    /* Prefaults `watchdog_state`, so that the first timed op causes no page fault. */
    watchdog_end_call();
    return stepper;
}

void stepper_run_op(struct stepper *stepper, const struct grow_step *op, bool is_last_in_step)
{
    const struct subject_loops *loops = stepper->config->loops;
    const char *macro_name = step_op_macros[op->kind];
    void *array = get_array(stepper, op->array_index);
    struct array_event event = {.op = op, .is_last_in_step = is_last_in_step};
    ensure_array_initialized(stepper, op->array_index);
    loops->get_snapshot(array, &event.before);
    watchdog_begin_call(macro_name, event.before.size);
    if (op->kind == GROW_OP_FREE) {
        loops->free_arrays(array, 1);
        stepper->is_live[op->array_index] = false;
    } else {
        stepper->popped_checksum += run_whole_step(stepper, op);
        loops->get_snapshot(array, &event.after);
    }

    size_t expected_size = event.before.size;
    if (op->kind != GROW_OP_RESERVE) {
        const struct grow_operation operation = {
            .op = (enum grow_op)op->kind, .index = op->index, .count = op->count};
        grow_get_required_size(event.before.size, &operation, &expected_size);
    }
    check_size_and_capacity(macro_name, &event, expected_size);
    emit_array_event(stepper, &event);
}

/* Runs `step`, a STEP_READ or STEP_READ_ENDS, on each live array that `step` selects. */
static void run_array_read_step(struct stepper *stepper, const struct grow_step *step)
{
    for (uint32_t i = step->array_index; i < step->array_index + step->array_count; i++) {
        const struct grow_step single_read = {
            .kind = step->kind, .array_index = i, .array_count = 1, .round_count = 1};
        watchdog_begin_call("ARRAY_AT", get_snapshot(stepper, i).size);
        if (stepper->is_live[i])
            stepper->read_checksum += run_whole_step(stepper, &single_read);
    }
    watchdog_end_call();
    if (stepper->read_callback)
        stepper->read_callback(stepper->user_data);
}

static void read_random_elements(struct stepper *stepper, const struct grow_step *step)
{
    const struct subject_snapshot snapshot = get_snapshot(stepper, step->array_index);
    for (size_t round = 0; round < step->round_count; round++) {
        const struct grow_step op = {.kind = step->kind,
                                     .array_index = step->array_index,
                                     .array_count = 1,
                                     .round_count = 1,
                                     .value = step->value + round};
        watchdog_begin_call("ARRAY_AT", snapshot.size);
        stepper->read_checksum += run_whole_step(stepper, &op);
        emit_array_event(stepper,
                         &(struct array_event){.op = &op,
                                               .before = snapshot,
                                               .after = snapshot,
                                               .is_last_in_step = round + 1 == step->round_count});
    }
}

/* Runs `step`, whose kind is in steps.def. `round_ops` has the ops of one round. */
static void run_step_rounds(struct stepper *stepper, const struct grow_step *step,
                            const struct grow_step_round_ops *round_ops)
{
    const size_t end_index = step->array_index + step->array_count;
    for (size_t array_index = step->array_index; array_index < end_index; array_index++)
        ensure_array_initialized(stepper, array_index);

    size_t round_count = step->round_count;
    uint64_t first_value = step->value;
    if (step->kind == STEP_FILL) {
        const struct subject_snapshot snapshot = get_snapshot(stepper, step->array_index);
        round_count = snapshot.capacity - snapshot.size;
        first_value = snapshot.size + 1;
    }
    for (size_t round = 0; round < round_count; round++) {
        for (uint32_t array_index = step->array_index; array_index < end_index; array_index++) {
            for (size_t i = 0; i < round_ops->op_count; i++) {
                struct grow_step op = {.kind = round_ops->ops[i],
                                       .array_index = array_index,
                                       .array_count = 1,
                                       .round_count = 1,
                                       .index = step->index,
                                       .count = step->count,
                                       .value = first_value + round};
                if (step->kind == STEP_RESERVE_LOOP && op.kind == GROW_OP_RESERVE)
                    op.count += get_snapshot(stepper, array_index).size;
                stepper_run_op(stepper, &op,
                               round + 1 == round_count && i + 1 == round_ops->op_count);
            }
        }
    }
}

void stepper_run_step(struct stepper *stepper, const struct grow_step *step)
{
    const bool supports_reserve = stepper->config->loops->kind_mask >> GROW_OP_RESERVE & 1;
    if (step->kind == STEP_PRESIZE && !supports_reserve)
        return;
    const struct grow_step_round_ops round_ops = grow_step_get_round_ops(step->kind);
    if (round_ops.op_count)
        run_step_rounds(stepper, step, &round_ops);
    else if (step->kind == STEP_READ_RANDOM)
        read_random_elements(stepper, step);
    else
        run_array_read_step(stepper, step);
}

size_t stepper_run_setup_steps(struct stepper *stepper)
{
    const struct grow_step_list *step_list = stepper->config->step_list;
    for (size_t i = 0; i < step_list->array_count; i++) {
        if (stepper->first_uses[i] != FIRST_USE_SINGLE)
            ensure_array_initialized(stepper, i);
    }
    struct step_cursor cursor = {.step_list = step_list, .end_index = step_list->setup_step_count};
    while (step_cursor_advance(&cursor)) {
        const struct grow_step *step = &cursor.step;
        if (stepper->event_callback || step->kind == GROW_OP_FREE) {
            stepper_run_step(stepper, step);
        } else {
            ensure_array_initialized(stepper, step->array_index);
            stepper->popped_checksum += run_whole_step(stepper, step);
        }
    }
    return get_snapshot(stepper, 0).size;
}

void stepper_run_measured_steps(struct stepper *stepper)
{
    const struct grow_step_list *step_list = stepper->config->step_list;
    struct step_cursor cursor = {.step_list = step_list,
                                 .index = step_list->setup_step_count,
                                 .end_index = step_list->step_count};
    while (step_cursor_advance(&cursor))
        stepper_run_step(stepper, &cursor.step);
}

uint64_t stepper_compute_checksum(const struct stepper *stepper, size_t array_index)
{
    watchdog_begin_call("ARRAY_AT", get_snapshot(stepper, array_index).size);
    uint64_t checksum = 0;
    if (stepper->is_live[array_index])
        checksum = stepper->config->loops->compute_checksum(get_array(stepper, array_index), 1);
    watchdog_end_call();
    return checksum;
}

uint64_t stepper_free_arrays(struct stepper *stepper)
{
    uint64_t checksum = stepper->popped_checksum + stepper->read_checksum;
    for (size_t i = 0; i < stepper->config->step_list->array_count; i++) {
        checksum += stepper_compute_checksum(stepper, i) * (2 * i + 1);
        const struct grow_step free_op = {
            .kind = GROW_OP_FREE, .array_index = (uint32_t)i, .array_count = 1, .round_count = 1};
        if (stepper->is_live[i])
            stepper_run_op(stepper, &free_op, true);
    }
    return checksum;
}
