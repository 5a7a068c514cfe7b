/* An iterator over the capacities of an array that grows from empty by single appends. */
#ifndef MODEL_CAPACITY_SEQUENCE_H
#define MODEL_CAPACITY_SEQUENCE_H

#include <grow/policy.h>

/*
 * The caller sets `policy`, `elem_size`, `max_size` and `max_step_count`, and zeroes the other
 * fields, which describe the latest growth step.
 */
struct capacity_sequence {
    const struct grow_policy *policy;
    size_t elem_size;
    size_t max_size; /* The sequence ends at the first capacity that is at least `max_size`. */
    size_t max_step_count;

    size_t step_count;
    size_t old_capacity;
    size_t size; /* The size after the append that caused the resize: `old_capacity` + 1. */
    size_t capacity;
};

/*
 * Advances `sequence` to the next growth step. Returns false and leaves `sequence` unchanged if it
 * has reached `max_size` or `max_step_count`, or if the policy returns an invalid capacity.
 */
bool capacity_sequence_advance(struct capacity_sequence *sequence);

#endif
