/*
 * The growth policy of .NET's List<T>. TrimExcess shrinks only if more than 10% of the capacity is
 * unused.
 */
#include "common.h"

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    size_t old_capacity = request->capacity;
    if (request->op == GROW_OP_SHRINK)
        return request->size < old_capacity / 10 * 9 + old_capacity % 10 * 9 / 10 ? request->size
                                                                                  : old_capacity;
    return compute_amortized_capacity(request, old_capacity ? multiply_by_two(old_capacity) : 4);
}

const struct grow_policy grow_policy_dotnet = {
    .name = "dotnet",
    .summary = "x2, from 4",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .move = GROW_MOVE_COPY,
    .evidence = "List<long>, .NET 10.0.12",
    .unrecorded = "repeat",
};
