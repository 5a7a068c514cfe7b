/*
 * The step list: the binary form of a workload, which the model and both workers execute. A step
 * repeats a short sequence of ops for a number of rounds. This header compiles as C and as C++.
 */
#ifndef PROTOCOL_STEP_H
#define PROTOCOL_STEP_H

#include <grow/policy.h>

/* Step kinds. They extend enum grow_op, whose values denote a round of that single op. */
enum {
    STEP_LAST_OP = GROW_OP_FREE,
#define STEP_OP(...)
#define STEP_SEQUENCE(kind, ...) kind,
#include "steps.def"
    /* STEP_READ, STEP_READ_ENDS and STEP_PACKED are not counted as ops. */
    STEP_READ,      /* Reads every element. An `array_count` of 0 selects all preceding arrays. */
    STEP_READ_ENDS, /* Reads the size, the first element and the last element. */
    STEP_PACKED,    /* Only in a step list: runs `round_count` packed steps, starting at `index`. */

    STEP_READ_RANDOM, /* Reads one random element per round. Each read is counted as an op. */

    /* Markers that workload generators emit. A step list never contains them. */
    STEP_END_SETUP,  /* The preceding steps are setup, and are not measured. */
    STEP_NEW_ARRAYS, /* Later array indexes refer to new arrays. The existing arrays stay live. */
    STEP_KIND_COUNT
};

enum { STEP_MAX_OPS = 4 };

struct grow_step {
    uint32_t kind;
    uint32_t array_index;
    /* The number of identical arrays, starting at `array_index`, that run the op round-robin. */
    size_t array_count;
    size_t round_count;
    /* The arguments of each op. STEP_RESERVE_LOOP reserves the current size plus `count`. */
    size_t index, count;
    uint64_t value; /* The element value of round 0. It is incremented for each round. */
};

/* The ops of one round of a step. */
struct grow_step_round_ops {
    size_t op_count;
    enum grow_op ops[STEP_MAX_OPS];
};

/* Expands to the number of arguments, as a constant expression. */
#define STEP_COUNT_OPS(...) (sizeof((const char[]){__VA_ARGS__}))

/* Returns the ops of one round of `kind`, with an `op_count` of 0 if `kind` is not in steps.def. */
static inline __attribute__((always_inline)) struct grow_step_round_ops
grow_step_get_round_ops(uint32_t kind)
{
    static const struct grow_step_round_ops round_ops_by_kind[STEP_KIND_COUNT] = {
#define STEP_OP(kind, ...) {1, {kind}},
#define STEP_SEQUENCE(kind, name, ...) {STEP_COUNT_OPS(__VA_ARGS__), {__VA_ARGS__}},
#include "steps.def"
    };
    return round_ops_by_kind[kind];
}

/* Returns the bits that a step of `kind` sets in the `kind_mask` of its step list. */
static inline uint64_t grow_step_get_required_kinds(uint32_t kind)
{
    if (kind == STEP_PRESIZE) /* This step is a no-op without ARRAY_RESERVE. */
        return 0;
    const struct grow_step_round_ops round_ops = grow_step_get_round_ops(kind);
    uint64_t kind_mask = (uint64_t)(kind == STEP_FILL || kind == STEP_READ_RANDOM) << kind;
    for (size_t i = 0; i < round_ops.op_count; i++)
        kind_mask |= (uint64_t)1 << round_ops.ops[i];
    return kind_mask;
}

/*
 * The protocol version. Increment it when a struct in this header changes, or when a worker
 * argument or reply changes in a way that is incompatible with the workers of a base build.
 */
#define WORKER_PROTOCOL "2"

/* The header of a step list file. The steps follow it, and the packed steps follow the steps. */
struct grow_step_list {
    size_t array_count;
    size_t step_count, setup_step_count; /* The setup steps are a prefix of the steps. */
    size_t max_extend_count;
    uint64_t op_count;  /* The number of ops in the measured steps. */
    uint64_t kind_mask; /* One bit for each op used, and for STEP_FILL and STEP_READ_RANDOM. */
};

static inline const struct grow_step *
grow_step_list_get_steps(const struct grow_step_list *step_list)
{
    return (const struct grow_step *)(step_list + 1);
}

/*
 * A step on one array whose `count` fits in 24 bits, in one sixth of the size of struct grow_step.
 * Unpacked, a million steps with a small `count` take as long to fetch and dispatch as to execute.
 */
struct grow_packed_step {
    uint32_t array_index;
    uint32_t kind : 8; /* GROW_OP_APPEND, GROW_OP_EXTEND, GROW_OP_FREE or STEP_READ_ENDS. */
    uint32_t count : 24;
};

/* The difference between the `value` fields of consecutive steps. */
#define STEP_VALUE_STRIDE UINT64_C(0x9e3779b97f4a7c15)

/* Hashes `value` to an index in [0, `size`). */
static inline __attribute__((always_inline)) size_t grow_step_get_random_index(uint64_t value,
                                                                               size_t size)
{
    const uint64_t product = value * STEP_VALUE_STRIDE;
    __extension__ const unsigned __int128 hash = (product ^ product >> 32) * STEP_VALUE_STRIDE;
    return (size_t)(hash * size >> 64);
}

static inline const struct grow_packed_step *
grow_step_list_get_packed_steps(const struct grow_step_list *step_list)
{
    return (const struct grow_packed_step *)(grow_step_list_get_steps(step_list) +
                                             step_list->step_count);
}

/*
 * Returns `packed` as a struct grow_step with `value`. `packed.count` is the number of rounds if
 * `packed.kind` is GROW_OP_APPEND.
 */
static inline __attribute__((always_inline)) struct grow_step
grow_step_unpack(struct grow_packed_step packed, uint64_t value)
{
    const bool is_append = packed.kind == GROW_OP_APPEND;
    const size_t element_count = packed.count;
    /* The initializer is positional because adapters may be compiled as C++17 or older. */
    const struct grow_step step = {packed.kind, packed.array_index,
                                   1,           is_append ? element_count : 1,
                                   0,           is_append ? 1 : element_count,
                                   value};
    return step;
}

#endif
