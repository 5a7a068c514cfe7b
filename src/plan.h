/*
 * The planner: pure functions that compute, from an array's state and an op, the new capacity and
 * the element shifts. array.c and segmented.c execute a plan, and the model accumulates counters
 * from it. The functions are inline, so that a caller with a constant op or layout gets specialized
 * code.
 */
#ifndef GROW_PLAN_H
#define GROW_PLAN_H

#include <grow/deque.h>

#include <stdckdint.h>

struct grow_array_config {
    const struct grow_policy *policy;
    size_t elem_size;
    enum grow_layout layout;
    size_t inline_capacity; /* The capacity of a flat array's inline storage. */
    size_t max_capacity;    /* If nonzero, the limit on the size; capacities are clamped to it. */
};

struct grow_state {
    size_t size, capacity, head, shrink_below;
    bool has_buffer;
    bool was_freed; /* The array has no inline storage until the next op recreates it. */
};

struct grow_operation {
    enum grow_op op;
    bool is_relative_to_size; /* For a reserve: the requested capacity is size + `count`. */
    size_t index, count;
};

/* A shift of `count` consecutive elements from position `from` to position `to`. */
struct grow_shift {
    size_t from, to, count;
};

struct grow_plan {
    struct grow_state next;
    /* The shift, in element indexes, that opens or closes the gap of an insert or a removal. */
    struct grow_shift gap;
    /*
     * The shift, in buffer slots, that compacts or unwraps the elements before a capacity decrease
     * or after a capacity increase.
     */
    struct grow_shift compaction;
    size_t head_before_compaction; /* The slot of the first element before `compaction`. */
    struct grow_request request;   /* The policy's input, if the policy was queried. */
};

/* Returns whether `element_count` elements of `elem_size` bytes fit in PTRDIFF_MAX bytes. */
GROW_INLINE bool grow_is_allocatable(size_t element_count, size_t elem_size)
{
    size_t bytes;
    return !ckd_mul(&bytes, element_count, elem_size) && bytes <= PTRDIFF_MAX;
}

/*
 * Returns the result of `policy->shrink_below`, clamped to `capacity`; 0 if that function is NULL.
 */
GROW_INLINE size_t grow_get_policy_shrink_threshold(const struct grow_policy *policy,
                                                    size_t capacity, size_t elem_size)
{
    return policy->shrink_below
               ? grow_min(policy->shrink_below(policy, capacity, elem_size), capacity)
               : 0;
}

/* Returns whether the layout of `config` allows the first element to be in a slot other than 0. */
GROW_INLINE bool grow_has_head(const struct grow_array_config *config)
{
    return config->layout == GROW_LAYOUT_OFFSET || config->layout == GROW_LAYOUT_RING;
}

/*
 * Returns the shrink threshold for `capacity`. It is 0 for inline storage and for the segmented
 * layout, which do not shrink on pops.
 */
GROW_INLINE size_t grow_get_shrink_threshold(const struct grow_array_config *config,
                                             size_t capacity)
{
    return capacity > config->inline_capacity && config->layout != GROW_LAYOUT_SEGMENTED
               ? grow_get_policy_shrink_threshold(config->policy, capacity, config->elem_size)
               : 0;
}

/* Returns the state of a flat array that has `size` and `capacity`. */
GROW_INLINE struct grow_state grow_make_state(const struct grow_array_config *config, size_t size,
                                              size_t capacity)
{
    return (struct grow_state){
        .size = size,
        .capacity = capacity,
        .shrink_below = grow_get_shrink_threshold(config, capacity),
        .has_buffer = capacity > 0,
    };
}

/* Returns the request for an append to a full array of `capacity` elements. */
GROW_INLINE struct grow_request grow_make_append_request(size_t capacity, size_t elem_size)
{
    return (struct grow_request){
        .op = GROW_OP_APPEND,
        .has_buffer = capacity > 0,
        .size = capacity,
        .need = capacity + 1,
        .capacity = capacity,
        .elem_size = elem_size,
    };
}

/*
 * Returns the unvalidated capacity that the policy of `config` selects for an append to a full
 * array of `capacity` elements.
 */
GROW_INLINE size_t grow_compute_next_capacity(const struct grow_array_config *config,
                                              size_t capacity)
{
    const struct grow_request request = grow_make_append_request(capacity, config->elem_size);
    return config->policy->capacity(config->policy, &request);
}

/* Returns whether `operation` moves `head` instead of shifting elements. */
GROW_INLINE bool grow_op_moves_head(const struct grow_array_config *config,
                                    const struct grow_state *state,
                                    const struct grow_operation *operation)
{
    if (!grow_has_head(config))
        return false;
    if (operation->op == GROW_OP_INSERT)
        return operation->index == 0 && (config->layout == GROW_LAYOUT_RING || state->head > 0);
    return operation->op == GROW_OP_POP_FRONT ||
           (operation->op == GROW_OP_REMOVE && operation->index == 0);
}

/*
 * Returns the shift that opens or closes the gap of `operation`; its `count` is 0 if there is none.
 */
GROW_INLINE struct grow_shift grow_plan_gap(const struct grow_array_config *config,
                                            const struct grow_state *state,
                                            const struct grow_operation *operation)
{
    size_t end = operation->index + operation->count;
    if (grow_op_moves_head(config, state, operation))
        return (struct grow_shift){};
    if (operation->op == GROW_OP_INSERT)
        return (struct grow_shift){operation->index, end, state->size - operation->index};
    if (operation->op == GROW_OP_POP_FRONT)
        return (struct grow_shift){1, 0, state->size - 1};
    if (operation->op == GROW_OP_REMOVE && operation->count)
        return (struct grow_shift){end, operation->index, state->size - end};
    return (struct grow_shift){};
}

/*
 * Returns the number of elements that `operation` can remove (if it is a removal) or add
 * (otherwise) in `state`, without a policy query or a compaction.
 */
GROW_INLINE size_t grow_count_fast_path_elements(const struct grow_array_config *config,
                                                 const struct grow_state *state,
                                                 const struct grow_operation *operation)
{
    const struct grow_quirks *quirks = &config->policy->quirks;
    const bool is_flat_heap_block =
        config->layout == GROW_LAYOUT_FLAT && state->capacity > config->inline_capacity;
    if (is_flat_heap_block &&
        (operation->op == GROW_OP_INSERT || operation->op == GROW_OP_POP_FRONT) &&
        grow_is_query_forced(config->policy, operation->op, state->size, state->capacity))
        return 0;
    if (operation->op == GROW_OP_POP_FRONT && quirks->head_pop_keeps_capacity)
        return state->size;
    if (grow_op_removes(operation->op))
        return state->size - grow_min(state->size, state->shrink_below);

    size_t unused_capacity = state->capacity - state->size;
    if (config->layout == GROW_LAYOUT_OFFSET)
        return grow_op_moves_head(config, state, operation) ? state->head
                                                            : unused_capacity - state->head;
    if (is_flat_heap_block && operation->op == GROW_OP_INSERT && unused_capacity)
        return unused_capacity - quirks->insert_leaves_slot;
    return unused_capacity;
}

/*
 * Sets `*required_size` to the size after `operation`, or to the requested capacity for a
 * reserve. Returns GROW_ERANGE if `operation` is invalid for an array of `size` elements.
 */
GROW_INLINE enum grow_status
grow_get_required_size(size_t size, const struct grow_operation *operation, size_t *required_size)
{
    switch (operation->op) {
    case GROW_OP_INSERT:
    case GROW_OP_APPEND:
    case GROW_OP_EXTEND:
        *required_size = grow_add_saturating(size, operation->count);
        return operation->op == GROW_OP_INSERT && operation->index > size ? GROW_ERANGE : GROW_OK;
    case GROW_OP_POP:
    case GROW_OP_POP_FRONT:
    case GROW_OP_REMOVE:
        *required_size = size - operation->count;
        return operation->count > size || operation->index > *required_size ? GROW_ERANGE : GROW_OK;
    case GROW_OP_NEW:
        *required_size = operation->count;
        return size ? GROW_ERANGE : GROW_OK;
    case GROW_OP_REPEAT:
        *required_size = grow_mul_saturating(size, operation->count);
        return GROW_OK;
    case GROW_OP_RESERVE:
        *required_size =
            grow_add_saturating(operation->is_relative_to_size ? size : 0, operation->count);
        return GROW_OK;
    default:
        *required_size = operation->op == GROW_OP_SHRINK ? size : 0;
        return GROW_OK;
    }
}

/*
 * Sets `*capacity` to the result of `policy` for `request`. Returns GROW_EPOLICY if the result is
 * below `request->need` (below `request->size` for a reserve that the policy may defer), and
 * GROW_EOVERFLOW if `*capacity` elements exceed PTRDIFF_MAX bytes.
 */
GROW_INLINE enum grow_status grow_query_policy(const struct grow_policy *policy,
                                               const struct grow_request *request, size_t *capacity)
{
    const size_t required_size = request->need, size = request->size,
                 elem_size = request->elem_size;
    const bool may_defer = request->op == GROW_OP_RESERVE && policy->quirks.reserve_may_defer;
    *capacity = policy->capacity(policy, request);
    if (GROW_UNLIKELY(*capacity < (may_defer ? size : required_size)))
        return GROW_EPOLICY;
    return GROW_UNLIKELY(!grow_is_allocatable(*capacity, elem_size)) ? GROW_EOVERFLOW : GROW_OK;
}

/*
 * Sets `plan->compaction` for a resize from `old_capacity` that preserves `element_count` elements.
 * A wrapped ring moves the slots from `head` to `old_capacity` to the end of the new buffer;
 * otherwise a shrink moves the elements to slot 0.
 */
GROW_INLINE void grow_plan_compaction(size_t old_capacity, size_t element_count,
                                      struct grow_plan *plan)
{
    size_t head = plan->next.head, count_before_wrap = old_capacity - head;
    if (element_count > count_before_wrap)
        plan->compaction =
            (struct grow_shift){head, plan->next.capacity - count_before_wrap, count_before_wrap};
    else if (head && plan->next.capacity < old_capacity)
        plan->compaction = (struct grow_shift){head, 0, element_count};
    else
        return;
    plan->next.head = plan->compaction.to;
}

/* Queries the policy with `plan->request`, and updates `plan` for the resulting capacity. */
GROW_INLINE enum grow_status grow_plan_resize(const struct grow_array_config *config,
                                              const struct grow_state *state,
                                              struct grow_plan *plan)
{
    struct grow_state *next = &plan->next;
    enum grow_op op = plan->request.op;
    const bool fits = plan->request.need <= state->capacity;
    if (config->inline_capacity && state->capacity == config->inline_capacity && fits)
        return GROW_OK;
    enum grow_status status = grow_query_policy(config->policy, &plan->request, &next->capacity);
    if (status != GROW_OK)
        return status;
    next->capacity = grow_max(next->capacity, config->inline_capacity);
    if (config->max_capacity)
        next->capacity = grow_min(next->capacity, config->max_capacity);
    /* A segmented array grows only if `request.need` exceeds the current capacity. */
    if (config->layout == GROW_LAYOUT_SEGMENTED && next->capacity)
        next->capacity = fits ? grow_min(next->capacity, state->capacity)
                              : grow_max(next->capacity, state->capacity);

    bool is_pop = op == GROW_OP_POP || op == GROW_OP_POP_FRONT;
    next->has_buffer = next->capacity || (is_pop && config->policy->quirks.pop_keeps_buffer);
    if (next->capacity != state->capacity) {
        next->shrink_below = grow_get_shrink_threshold(config, next->capacity);
        if (grow_has_head(config))
            grow_plan_compaction(state->capacity, grow_min(state->size, next->size), plan);
    }
    return GROW_OK;
}

/*
 * Sets `plan` to a compaction or a resize, for an addition or a reserve that exceeds the free slots
 * of `state`.
 */
GROW_INLINE enum grow_status grow_plan_expansion(const struct grow_array_config *config,
                                                 const struct grow_state *state,
                                                 struct grow_plan *plan)
{
    if (config->layout == GROW_LAYOUT_OFFSET) {
        /* Requiring `head` >= `size` / 2 amortizes compaction to two element moves per head pop. */
        if (plan->request.need <= state->capacity && 2 * state->head >= state->size) {
            plan->compaction = (struct grow_shift){state->head, 0, state->size};
            plan->next.head = 0;
            return GROW_OK;
        }
        plan->request.size += state->head;
        plan->request.need += state->head;
    }
    return grow_plan_resize(config, state, plan);
}

/*
 * Returns the op to pass to the policy for `op`. A policy forces a query on a head pop to avoid the
 * element shift in a flat array. A layout that moves `head` has no shift, so such a pop is passed
 * as a tail pop.
 */
GROW_INLINE enum grow_op grow_get_request_op(const struct grow_array_config *config,
                                             const struct grow_state *state, enum grow_op op,
                                             size_t required_size)
{
    if (op == GROW_OP_REPEAT && required_size < state->size)
        return GROW_OP_REMOVE;
    if (op == GROW_OP_POP_FRONT && grow_has_head(config) && state->size &&
        grow_is_query_forced(config->policy, op, state->size, state->capacity))
        return GROW_OP_POP;
    return op;
}

/*
 * Fills in `plan` for applying `operation` to an array in `state`. Returns GROW_ERANGE,
 * GROW_EOVERFLOW or GROW_EPOLICY if the op fails; `plan` must not be executed then.
 */
GROW_INLINE enum grow_status grow_plan_operation(const struct grow_array_config *config,
                                                 const struct grow_state *state,
                                                 const struct grow_operation *operation,
                                                 struct grow_plan *plan)
{
    size_t required_size;
    enum grow_status status = grow_get_required_size(state->size, operation, &required_size);
    const enum grow_op op = grow_get_request_op(config, state, operation->op, required_size);
    plan->request = (struct grow_request){
        .op = op,
        .has_buffer = state->has_buffer,
        .size = state->size,
        .need = required_size,
        .capacity = state->capacity,
        .elem_size = config->elem_size,
    };
    plan->next = *state;
    if (status != GROW_OK)
        return status;
    if (!grow_is_allocatable(required_size, config->elem_size) ||
        (config->max_capacity && required_size > config->max_capacity))
        return GROW_EOVERFLOW;

    const bool moves_head = grow_op_moves_head(config, state, operation);
    struct grow_state *next = &plan->next;
    plan->gap = grow_plan_gap(config, state, operation);
    plan->compaction = (struct grow_shift){};
    if (op != GROW_OP_RESERVE)
        next->size = required_size;
    if (op == GROW_OP_NEW || op == GROW_OP_CLEAR) {
        next->head = 0;
    } else if (moves_head && op != GROW_OP_INSERT) {
        next->head += operation->count;
        next->head -= next->head >= state->capacity ? state->capacity : 0;
    }
    plan->head_before_compaction = next->head;

    if (op == GROW_OP_FREE) {
        *next = (struct grow_state){.was_freed = true};
    } else if (grow_op_adds(op) || op == GROW_OP_RESERVE) {
        if (required_size > state->size &&
            required_size - state->size > grow_count_fast_path_elements(config, state, operation))
            status = grow_plan_expansion(config, state, plan);
    } else if ((op != GROW_OP_POP && op != GROW_OP_POP_FRONT) ||
               !grow_count_fast_path_elements(config, state, operation)) {
        status = grow_plan_resize(config, state, plan);
    }
    if (moves_head && op == GROW_OP_INSERT)
        next->head = (next->head ? next->head : next->capacity) - 1;
    return status;
}

#endif
