/* Runs each op on both the subject and the reference container, to find the first incorrect op. */
#include "protocol/step_names.h"
#include "worker/modes.h"
#include "worker/module.h"
#include "worker/reply.h"
#include "worker/scratch.h"
#include "worker/step_cursor.h"
#include "worker/stepper.h"

/*
 * Comparing whole arrays after every op would take quadratic time, so a token bucket limits the
 * number of elements that are compared.
 */
constexpr int INITIAL_COMPARISON_BUDGET = 1 << 24;
constexpr int COMPARISON_BUDGET_PER_OP = 16;
/*
 * An array with more than MAX_SHORT_ARRAY_SIZE elements is compared only after a resize and at the
 * end of a step.
 */
constexpr int MAX_SHORT_ARRAY_SIZE = 256;

struct lockstep {
    struct stepper subject, reference;
    size_t comparison_budget; /* The number of elements that may still be compared. */
    bool prints_trace;
    size_t pending_count; /* The total `count` of this step's ops that have not been printed. */
};

/*
 * Prints the pending ops of `lockstep` as one trace row. `snapshot` is the array's state after
 * those ops.
 */
static void flush_trace_row(struct lockstep *lockstep, const struct grow_step *op,
                            const struct subject_snapshot *snapshot)
{
    reply_printf("%u,%s,%zu,", op->array_index, step_op_names[op->kind], lockstep->pending_count);
    if (op->kind == GROW_OP_INSERT || op->kind == GROW_OP_REMOVE)
        reply_printf("%zu", op->index);
    reply_printf(",%zu,%zu\n", snapshot->size, snapshot->capacity);
    lockstep->pending_count = 0;
}

static bool is_resize_event(const struct array_event *event)
{
    return event->before.capacity != event->after.capacity;
}

/*
 * Adds `event` to the trace of `lockstep`. The ops of a step are merged into one row, except that
 * an op that resizes gets a separate row.
 */
static void add_event_to_trace(struct lockstep *lockstep, const struct array_event *event)
{
    if (is_resize_event(event) && lockstep->pending_count)
        flush_trace_row(lockstep, event->op, &event->before);
    lockstep->pending_count += event->op->count;
    if (is_resize_event(event) || event->is_last_in_step)
        flush_trace_row(lockstep, event->op, &event->after);
}

/*
 * Exits with an error if the array of `event` differs from the reference array. Skips the
 * comparison if the array's size exceeds `lockstep->comparison_budget`.
 */
static void verify_array_contents(struct lockstep *lockstep, const struct array_event *event)
{
    const size_t size = event->after.size;
    lockstep->comparison_budget += COMPARISON_BUDGET_PER_OP;
    const bool is_due =
        size <= MAX_SHORT_ARRAY_SIZE || event->is_last_in_step || is_resize_event(event);
    if (!is_due || size > lockstep->comparison_budget)
        return;
    lockstep->comparison_budget -= size;

    const size_t array_index = event->op->array_index;
    if (stepper_compute_checksum(&lockstep->subject, array_index) ==
        stepper_compute_checksum(&lockstep->reference, array_index))
        return;
    const char *hint =
        size > 1 ? "" : "; if the container has a fixed element type, set --elem-size to its size";
    reply_exit_with_error(
        "ARRAY_AT returns incorrect elements after %s, on an array of %zu elements%s\n",
        step_op_macros[event->op->kind], size, hint);
}

/*
 * Repeats the op of `event` on the reference container, and exits with an error if the results
 * differ.
 */
static void verify_op_against_reference(void *user_data, const struct array_event *event)
{
    struct lockstep *lockstep = user_data;
    const struct grow_step *op = event->op;
    if (!op || op->kind == STEP_READ_RANDOM)
        return;
    stepper_run_op(&lockstep->reference, op, event->is_last_in_step);
    if (lockstep->subject.popped_checksum != lockstep->reference.popped_checksum)
        reply_exit_with_error("%s returned an incorrect element, on an array of %zu elements\n",
                              step_op_macros[op->kind], event->before.size);
    verify_array_contents(lockstep, event);
    if (lockstep->prints_trace)
        add_event_to_trace(lockstep, event);
}

static void run_steps_in_lockstep(const struct worker_config *config, bool prints_trace)
{
    const struct grow_step_list *step_list = config->step_list;
    struct worker_config reference_config = *config;
    reference_config.loops = module_load("reference", config->loops->elem_size);
    if (!reference_config.loops)
        reply_exit_with_error("this build has no module for the reference container\n");
    struct lockstep lockstep = {.subject =
                                    stepper_create(config, verify_op_against_reference, &lockstep),
                                .reference = stepper_create(&reference_config, nullptr, nullptr),
                                .comparison_budget = INITIAL_COMPARISON_BUDGET,
                                .prints_trace = prints_trace};

    bool *has_unsupported_step = scratch_allocate(step_list->array_count);
    for (struct step_cursor cursor = step_cursor_create(step_list); step_cursor_advance(&cursor);) {
        if (grow_step_get_required_kinds(cursor.step.kind) & ~config->loops->kind_mask)
            has_unsupported_step[cursor.step.array_index] = true;
    }
    for (struct step_cursor cursor = step_cursor_create(step_list); step_cursor_advance(&cursor);) {
        if (!has_unsupported_step[cursor.step.array_index])
            stepper_run_step(&lockstep.subject, &cursor.step);
    }
    stepper_free_arrays(&lockstep.subject);
}

void run_diagnosis_mode(const struct worker_config *config)
{
    run_steps_in_lockstep(config, false);
}

void run_trace_mode(const struct worker_config *config)
{
    if (!config->reports_capacity)
        reply_exit_with_skip_reason(
            SKIP_UNSUPPORTED_OP,
            "the container does not support querying its capacity (ARRAY_CAPACITY)");
    reply_printf("array,op,count,index,size,capacity\n");
    run_steps_in_lockstep(config, true);
}
