/* Julia's Vector. The growth factor approaches 9/8 as the capacity increases. */
#include "common.h"

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    size_t old_capacity = request->capacity;
    if (request->op == GROW_OP_SHRINK)
        return old_capacity - request->size > old_capacity / 8 ? request->size : old_capacity;
    int bit_width = old_capacity ? 64 - __builtin_clzll(old_capacity) : 0;
    return compute_amortized_capacity(
        request,
        grow_add_saturating(old_capacity, ((size_t)3 << (7 * bit_width / 8)) + old_capacity / 8));
}

const struct grow_policy grow_policy_julia = {
    .name = "julia",
    .summary = "x9/8 + about 3 x capacity^(7/8)",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .move = GROW_MOVE_COPY,
    .evidence = "Vector{Int64}, Julia 1.12.5",
    .unrecorded = "repeat, insert, pop_front, remove short of the end",
};
