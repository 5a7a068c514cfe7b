/* The growth policy of std::vector in LLVM's libc++, which doubles the capacity. */
#include "common.h"

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    return compute_vector_capacity(request, multiply_by_two(request->capacity));
}

const struct grow_policy grow_policy_libcxx = {
    .name = "libcxx",
    .summary = "2 x capacity",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .move = GROW_MOVE_COPY,
    .evidence = "std::vector, LLVM 14.0.6",
    .unrecorded = "repeat",
};
