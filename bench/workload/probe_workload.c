#include "workload/probe_workload.h"

constexpr int MAX_PROBE_SIZE = 6000;

/*
 * MAX_INSERT_COUNT and MAX_BULK_HEAD_POP_SIZE bound the cost of inserts and head pops, each of
 * which may shift the whole array.
 */
constexpr int MAX_INSERT_COUNT = 200;
constexpr int MAX_BULK_HEAD_POP_SIZE = 2000;

struct probe_generator {
    const struct step_sink *sink;
    uint32_t array_index;
    GError **error;
};

static bool emit_op_step(const struct probe_generator *generator, enum grow_op op, size_t index,
                         size_t count)
{
    const struct grow_step step = make_step(op, generator->array_index, index, count);
    return generator->sink->emit_step(generator->sink->user_data, &step, nullptr, generator->error);
}

/* Emits an `op` that adds, removes or reserves about `size` * `eighths` / 8 elements. */
static bool emit_scaled_op(const struct probe_generator *generator, enum grow_op op, size_t size,
                           size_t eighths)
{
    const size_t scaled_count = size * eighths / 8;
    const size_t add_count = scaled_count + 1, remove_count = MIN(scaled_count, size);
    switch (op) {
    case GROW_OP_INSERT:
        return emit_op_step(generator, op, size / 2, MIN(add_count, MAX_INSERT_COUNT));
    case GROW_OP_REPEAT:
        return emit_op_step(generator, op, 0, 2 + eighths / 8);
    case GROW_OP_POP:
        return emit_op_step(generator, op, 0, remove_count);
    case GROW_OP_POP_FRONT:
        return emit_op_step(generator, op, 0,
                            size > MAX_BULK_HEAD_POP_SIZE ? eighths : remove_count);
    case GROW_OP_REMOVE:
        return emit_op_step(generator, op, (size - remove_count) / 2, remove_count);
    case GROW_OP_RESERVE:
        return emit_op_step(generator, op, 0, size + add_count);
    case GROW_OP_CLEAR:
    case GROW_OP_SHRINK:
        return emit_op_step(generator, op, 0, 0);
    default:
        return emit_op_step(generator, op, 0, add_count);
    }
}

/*
 * Fills an array to `size`, applies `op`, appends again, and frees the array. The final appends
 * show how the policy grows from a capacity outside its append-only capacity sequence.
 */
static bool emit_probe_steps(const struct probe_generator *generator, enum grow_op op, size_t size,
                             size_t eighths)
{
    if (!emit_op_step(generator, GROW_OP_APPEND, 0, op == GROW_OP_NEW ? 0 : size))
        return false;
    if (!emit_scaled_op(generator, op, size, eighths))
        return false;
    return emit_op_step(generator, GROW_OP_APPEND, 0, size + 3) &&
           emit_op_step(generator, GROW_OP_FREE, 0, 0);
}

static bool stream_probe_workload(const struct workload *, size_t n, const struct step_sink *sink,
                                  GError **error)
{
    static const size_t eighths[] = {1, 7, 24};
    struct probe_generator generator = {.sink = sink, .error = error};
    if (!emit_op_step(&generator, GROW_OP_APPEND, 0, n) ||
        !emit_op_step(&generator, GROW_OP_FREE, 0, 0))
        return false;
    for (enum grow_op op = GROW_OP_INSERT; op < GROW_OP_FREE; op++) {
        generator.array_index = op;
        for (size_t size = 0; size <= MIN(n / 8, MAX_PROBE_SIZE); size = 3 * size + 1) {
            for (size_t i = 0; i < G_N_ELEMENTS(eighths); i++) {
                if (!emit_probe_steps(&generator, op, size, eighths[i]))
                    return false;
            }
        }
    }
    return true;
}

const struct workload_kind probe_workload_kind = {.name = "survey",
                                                  .stream_steps = stream_probe_workload};
