/* Baselines store this workload's counters, so the generated steps must never change. */
#include "workload/every_op.h"

#include "util/random.h"
#include "workload/op_size.h"

constexpr int SHUFFLED_OP_COUNT = GROW_OP_FREE; /* Every op except GROW_OP_FREE, which is last. */
constexpr int MAX_PERMUTATIONS_PER_SCALE = 6;
constexpr int MAX_SHIFTS_PER_ELEMENT = 8;

struct every_op_generator {
    const struct step_sink *sink;
    size_t n;
    size_t size; /* The array's size after the emitted steps. */
    struct rng rng;
};

/* Returns a random integer in [0, `max`]. */
static size_t draw_random_integer(struct every_op_generator *generator, size_t max)
{
    return (size_t)(rng_advance_state(&generator->rng) >> 16) % (max + 1);
}

static bool emit_op_step(struct every_op_generator *generator, enum grow_op op, size_t index,
                         size_t count, GError **error)
{
    const struct grow_step step = make_step(op, 0, index, count);
    generator->size = compute_size_after_op(generator->size, op, count);
    return generator->sink->emit_step(generator->sink->user_data, &step, nullptr, error);
}

/*
 * Returns `count`, a number of inserts or head pops, capped so that the ops shift at most about
 * MAX_SHIFTS_PER_ELEMENT * `n` elements. Each op may shift the whole array.
 */
static size_t clamp_shifting_op_count(const struct every_op_generator *generator, size_t count)
{
    return MIN(count, 2 + generator->n / (generator->size + count + 1) * MAX_SHIFTS_PER_ELEMENT);
}

/* Emits `op` with random operands. `scale` is the maximum number of elements to add. */
static bool emit_random_op(struct every_op_generator *generator, enum grow_op op, size_t scale,
                           GError **error)
{
    const size_t size = generator->size;
    const size_t add_count =
        draw_random_integer(generator, 3) ? 1 + draw_random_integer(generator, scale - 1) : 1;
    const size_t remove_count = draw_random_integer(generator, size);
    const size_t index =
        draw_random_integer(generator, 1) ? draw_random_integer(generator, size - remove_count) : 0;
    switch (op) {
    case GROW_OP_INSERT:
        return emit_op_step(generator, op, index, clamp_shifting_op_count(generator, add_count),
                            error);
    case GROW_OP_REPEAT:
        return emit_op_step(generator, op, 0, draw_random_integer(generator, size > scale ? 2 : 3),
                            error);
    case GROW_OP_POP:
        return emit_op_step(generator, op, 0, remove_count, error);
    case GROW_OP_POP_FRONT:
        return emit_op_step(generator, op, 0, clamp_shifting_op_count(generator, remove_count),
                            error);
    case GROW_OP_REMOVE:
        return emit_op_step(generator, op, index, remove_count, error);
    case GROW_OP_NEW:
        return emit_op_step(generator, GROW_OP_FREE, 0, 0, error) &&
               emit_op_step(generator, op, 0, add_count, error);
    case GROW_OP_RESERVE:
        return emit_op_step(generator, op, 0, size + add_count, error);
    case GROW_OP_CLEAR:
    case GROW_OP_SHRINK:
        return emit_op_step(generator, op, 0, 0, error);
    default:
        return emit_op_step(generator, op, 0, add_count, error);
    }
}

/* Fills `ops` with a random permutation, by the inside-out Fisher-Yates shuffle. */
static void shuffle_ops(struct every_op_generator *generator, enum grow_op ops[SHUFFLED_OP_COUNT])
{
    for (size_t i = 0; i < SHUFFLED_OP_COUNT; i++) {
        const size_t j = draw_random_integer(generator, i);
        if (j != i)
            ops[i] = ops[j];
        ops[j] = (enum grow_op)i;
    }
}

/*
 * Emits each op once in random order, and then frees the array. An append or an extend follows each
 * op that adds no elements, so that the counters depend on the capacity after that op.
 */
static bool emit_op_permutation(struct every_op_generator *generator, size_t scale, GError **error)
{
    enum grow_op ops[SHUFFLED_OP_COUNT];
    shuffle_ops(generator, ops);
    for (size_t i = 0; i < SHUFFLED_OP_COUNT; i++) {
        const enum grow_op add_op =
            draw_random_integer(generator, 1) ? GROW_OP_APPEND : GROW_OP_EXTEND;
        if (!emit_random_op(generator, ops[i], scale, error))
            return false;
        if (!grow_op_adds(ops[i]) && !emit_random_op(generator, add_op, scale, error))
            return false;
    }
    return emit_op_step(generator, GROW_OP_FREE, 0, 0, error);
}

bool stream_every_op(const struct workload *, size_t n, const struct step_sink *sink,
                     GError **error)
{
    struct every_op_generator generator = {.sink = sink, .n = n, .rng = {1}};
    if (!emit_op_step(&generator, GROW_OP_APPEND, 0, n, error) ||
        !emit_op_step(&generator, GROW_OP_POP, 0, n, error))
        return false;
    for (size_t scale = 1; scale <= n / 2; scale += scale / 2 + 1) {
        const size_t permutation_count = CLAMP(n / scale / 8, 1, MAX_PERMUTATIONS_PER_SCALE);
        for (size_t i = 0; i < permutation_count; i++) {
            if (!emit_op_permutation(&generator, scale, error))
                return false;
        }
    }
    return true;
}
