/*
 * PHP's packed array. A splice or an unshift rebuilds the table with the size rounded up to a power
 * of two of at least MIN_CAPACITY.
 */
#include "common.h"

constexpr int MIN_CAPACITY = 8;

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    size_t rounded_capacity =
        request->need ? grow_max(MIN_CAPACITY, round_up_to_power_of_two(request->need)) : 0;
    if (request->op == GROW_OP_REMOVE)
        return grow_min(rounded_capacity, request->capacity);
    if (request->op == GROW_OP_NEW || request->op == GROW_OP_CLEAR)
        return rounded_capacity;
    return compute_amortized_capacity(request, rounded_capacity);
}

static bool op_forces_policy_query(enum grow_op op, size_t size, size_t capacity)
{
    return op == GROW_OP_INSERT && capacity > MIN_CAPACITY && size < capacity / 2;
}

const struct grow_policy grow_policy_php = {
    .name = "php",
    .summary = "a power of two, from 8; an insert or a remove refits",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .quirks = {.forces_query = op_forces_policy_query},
    .evidence = "packed array, PHP 8.2.37",
    .unrecorded = "repeat, reserve, shrink",
};
