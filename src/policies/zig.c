/*
 * The growth policy of Zig's ArrayList. Like realloc, ArrayList remaps its buffer if the allocator
 * supports remapping, and copies the buffer otherwise.
 */
#include "common.h"

constexpr int CACHE_LINE_BYTES = 128;

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    size_t new_capacity = request->capacity,
           elements_per_cache_line = grow_max(1, CACHE_LINE_BYTES / request->elem_size);
    while (new_capacity < request->need)
        new_capacity =
            grow_add_saturating(multiply_by_three_halves(new_capacity), elements_per_cache_line);
    return compute_amortized_capacity(request, new_capacity);
}

const struct grow_policy grow_policy_zig = {
    .name = "zig",
    .summary = "Zig 0.14 to 0.15.2 only: x1.5 + 128 bytes, until it fits; later versions grow from "
               "the need",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .evidence = "std.ArrayList, Zig 0.15.2",
    .unrecorded = "repeat",
};
