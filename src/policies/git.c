/* The growth policy of git's ALLOC_GROW macro. */
#include "common.h"

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    return compute_amortized_capacity(
        request, multiply_by_three_halves(grow_add_saturating(request->capacity, 16)));
}

const struct grow_policy grow_policy_git = {
    .name = "git",
    .summary = "(capacity + 16) x1.5",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .evidence = GROW_SOURCE_ONLY,
    .unrecorded = "any op",
};
