/*
 * Tracks the array features that a workload uses, to compare them with a policy's `unrecorded`
 * list: the features for which the policy was not verified against a trace.
 */
#ifndef MODEL_OP_COVERAGE_H
#define MODEL_OP_COVERAGE_H

#include "model/model.h"
#include "protocol/step.h"

/* Bit indexes in a feature mask. The lower bits are indexed by enum grow_op. */
enum {
    FEATURE_ANY_OP = GROW_OP_FREE + 1,
    FEATURE_INSERT_AT_END,
    FEATURE_REMOVE_BEFORE_END,
    FEATURE_LARGE_HEAD_POP,
    FEATURE_LARGE_ELEMENTS,
    FEATURE_SHRINK_TO_ZERO,
    FEATURE_COUNT,
};

/*
 * Adds the features that `step` uses to `*feature_mask`. `step` has at least one round, `round_ops`
 * holds its operations, and `state` is the array's state before the step.
 */
static inline void op_coverage_add_step(unsigned *feature_mask, const struct grow_step *step,
                                        const struct grow_round_ops *round_ops,
                                        const struct grow_state *state)
{
    constexpr int LARGE_HEAD_POP_THRESHOLD = 16382;
    unsigned step_mask = 0;
    for (size_t i = 0; i < round_ops->operation_count; i++)
        step_mask |= 1U << round_ops->operations[i].op;
    if (step->kind == GROW_OP_INSERT && step->index == state->size)
        step_mask |= 1U << FEATURE_INSERT_AT_END;
    if (step->kind == GROW_OP_REMOVE && step->index + step->count < state->size)
        step_mask |= 1U << FEATURE_REMOVE_BEFORE_END;
    if ((step_mask & 1U << GROW_OP_POP_FRONT) && state->capacity > LARGE_HEAD_POP_THRESHOLD)
        step_mask |= 1U << FEATURE_LARGE_HEAD_POP;
    if (step->kind == GROW_OP_SHRINK && !state->size && state->capacity)
        step_mask |= 1U << FEATURE_SHRINK_TO_ZERO;
    *feature_mask |= step_mask;
}

/*
 * Returns a new, comma-separated string of the entries in `config->policy->unrecorded` that
 * `feature_mask` includes. Returns NULL if there are none.
 */
char *op_coverage_format_unrecorded(const struct grow_array_config *config, unsigned feature_mask);

#endif
