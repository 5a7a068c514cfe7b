/* CRuby's Array. Its inline capacity of three elements is modeled as the initial buffer. */
#include "common.h"

constexpr int EMBEDDED_CAPACITY = 3;
constexpr int PADDING = 16;

static size_t compute_shrink_threshold(const struct grow_policy *, size_t capacity, size_t)
{
    return capacity > PADDING ? (capacity - 1) / 3 : 0;
}

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    size_t old_capacity = grow_max(EMBEDDED_CAPACITY, request->capacity), need = request->need;
    switch (request->op) {
    case GROW_OP_NEW:
        return grow_max(EMBEDDED_CAPACITY, need);
    case GROW_OP_POP:
        return grow_max(EMBEDDED_CAPACITY, multiply_by_two(request->size));
    case GROW_OP_CLEAR:
        return grow_min(old_capacity, multiply_by_two(PADDING));
    default:
        break;
    }
    bool fits = request->op == GROW_OP_INSERT ? need < old_capacity : need <= old_capacity;
    return grow_usual_capacity(
        request,
        fits ? old_capacity : grow_add_saturating(need, grow_max(PADDING, old_capacity / 2)));
}

const struct grow_policy grow_policy_ruby = {
    .name = "ruby",
    .summary = "need + max(16, capacity/2), from 3; a pop trims under a third",
    .capacity = compute_capacity,
    .shrink_below = compute_shrink_threshold,
    .quirks = {.insert_leaves_slot = true, .head_pop_keeps_capacity = true},
    .evidence = "Array, CRuby 3.1.2",
    .unrecorded = "repeat, reserve, shrink, pop_front, insert at the end",
};
