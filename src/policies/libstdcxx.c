/* GCC's std::vector, which grows to twice the size rather than twice the capacity. */
#include "common.h"

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    return compute_vector_capacity(request, multiply_by_two(request->size));
}

const struct grow_policy grow_policy_libstdcxx = {
    .name = "libstdcxx",
    .summary = "2 x size",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .move = GROW_MOVE_COPY,
    .evidence = "std::vector, GCC 12.2.0",
    .unrecorded = "repeat",
};
