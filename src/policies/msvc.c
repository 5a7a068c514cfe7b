/* The growth policy of Microsoft's std::vector, which multiplies the capacity by 1.5. */
#include "common.h"

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    return compute_vector_capacity(request, multiply_by_three_halves(request->capacity));
}

const struct grow_policy grow_policy_msvc = {
    .name = "msvc",
    .summary = "x1.5",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .move = GROW_MOVE_COPY,
    .evidence = GROW_SOURCE_ONLY,
    .unrecorded = "any op",
};
