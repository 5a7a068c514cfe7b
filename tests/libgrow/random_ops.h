/*
 * A differential test: applies random ops to a real array and to a simple reference array, for
 * every policy, layout and resize method.
 */
#ifndef RANDOM_OPS_H
#define RANDOM_OPS_H

#include "test_array.h"

/* A sequence of ops that is applied `round_count` times. */
struct random_op_block {
    size_t round_count;
    size_t operation_count;
    struct grow_operation operations[4];
};

/* Callbacks that receive the externally visible state of the real array. */
struct random_ops_observer {
    /* Called before the first op on each new array. */
    void (*begin_case)(const struct grow_array_config *config, const char *case_name);
    /* Called after each successful op. `total_shifted_count` is cumulative, in elements. */
    void (*record_op)(enum grow_op op, size_t size, size_t capacity, size_t total_shifted_count);
    /* Called after the last round of `block`, or after its first failed op. */
    void (*end_block)(const struct random_op_block *block);
};

/*
 * Runs all cases, and aborts at the first difference. With `injects_failures`, allocations fail in
 * a random third of the op blocks. `observer` may be NULL.
 */
void random_ops_run_cases(bool injects_failures, const struct random_ops_observer *observer);

#endif
