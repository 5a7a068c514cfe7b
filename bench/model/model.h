/*
 * The model computes an array's exact counters without storing elements. It uses closed forms for
 * the ops between two resizes and for periodic resize patterns, so its running time is proportional
 * to the number of distinct resizes and not to the number of ops.
 */
#ifndef GROW_MODEL_H
#define GROW_MODEL_H

#include "plan.h"
#include "protocol/metrics.h"

__extension__ typedef unsigned __int128 grow_u128;

constexpr int GROW_MAX_ROUND_OPS = 4;

/*
 * The default iteration limit for one call of grow_model_run. An iteration processes either one
 * round through the planner or a span of rounds with no resize.
 */
constexpr int GROW_MODEL_MAX_ITERATIONS = 20000000;

enum grow_sum {
    GROW_SUM_OPS,
    GROW_SUM_RESIZES,
    GROW_SUM_REQUESTED, /* The total capacity that resizes allocate. */
    GROW_SUM_COPIED,    /* The number of elements copied, assuming no in-place resize. */
    GROW_SUM_SHIFTED,   /* The number of elements shifted within a buffer. */
    GROW_SUM_SIZE,      /* The total size, sampled after each op. */
    GROW_SUM_CAPACITY,  /* The total capacity, sampled after each op. */
    GROW_SUM_COUNT,
};

/* Totals over all live arrays. Sizes and capacities are in elements. */
struct grow_totals {
    grow_u128 sums[GROW_SUM_COUNT];
    size_t size, capacity;
    size_t max_copied_count;     /* The maximum number of elements that one resize copies. */
    size_t peak_unused_capacity; /* The maximum unused capacity. */
    size_t peak_capacity;        /* The maximum capacity. */
    size_t peak_copy_capacity;   /* The maximum capacity, counting both buffers during a resize. */
};

struct grow_model {
    struct grow_array_config config;
    struct grow_totals totals;
    size_t max_iterations; /* 0 selects GROW_MODEL_MAX_ITERATIONS. */
    bool exceeded_max_iterations;
    struct grow_request request; /* After a planner failure, the request of the failed op. */
    size_t returned_capacity;    /* After a planner failure, the policy's result for `request`. */
};

/* The operations in one round of a step. */
struct grow_round_ops {
    size_t operation_count;
    struct grow_operation operations[GROW_MAX_ROUND_OPS];
};

/*
 * Runs `round_count` rounds of `round_ops` round-robin on `array_count` arrays, and updates `state`
 * and `model->totals`. `state` is the state of each of those arrays. If `array_count` is above 1,
 * `round_ops` must have one operation.
 *
 * Returns the status of the first operation that fails. At the iteration limit, sets
 * `model->exceeded_max_iterations` and returns GROW_ERANGE.
 */
enum grow_status grow_model_run(struct grow_model *model, struct grow_state *state,
                                const struct grow_round_ops *round_ops, size_t round_count,
                                size_t array_count);

/*
 * Adds `inline_capacity`, the combined inline capacity of new arrays, to `totals`. If
 * `is_retroactive` is true, the arrays count as live since before the first op.
 */
void grow_totals_add_inline_capacity(struct grow_totals *totals, size_t inline_capacity,
                                     bool is_retroactive);

/* Adds `read_count` ops that modify no array to `totals`. */
void grow_totals_add_reads(struct grow_totals *totals, size_t read_count);

/*
 * Resets the sums and peaks of `totals` at the end of the setup. Preserves `totals->size` and
 * `totals->capacity`.
 */
void grow_totals_reset(struct grow_totals *totals);

/*
 * Sets the entries of `counters` from `totals` and `elem_size`, for the metrics that the model
 * computes. Returns false if a sum may have overflowed 128 bits.
 */
bool grow_totals_get_counters(const struct grow_totals *totals, size_t elem_size,
                              grow_u128 counters[METRIC_COUNT]);

#endif
