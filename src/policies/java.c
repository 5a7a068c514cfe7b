/* Java's ArrayList. A new list has no buffer, and ignores a reserve of at most INITIAL_CAPACITY. */
#include "common.h"

constexpr int INITIAL_CAPACITY = 10;

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    if (request->capacity > 0)
        return compute_amortized_capacity(request, multiply_by_three_halves(request->capacity));
    if (request->op == GROW_OP_RESERVE && request->need <= INITIAL_CAPACITY)
        return 0;
    return compute_amortized_capacity(request, INITIAL_CAPACITY);
}

const struct grow_policy grow_policy_java = {
    .name = "java",
    .summary = "x1.5, from 10",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .move = GROW_MOVE_COPY,
    .quirks = {.reserve_may_defer = true},
    .evidence = "ArrayList, OpenJDK 17.0.15",
    .unrecorded = "repeat, use after a shrink to 0",
};
