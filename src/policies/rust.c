/* Rust's Vec. Its minimum nonzero capacity depends on the element size. */
#include "common.h"

static size_t get_min_capacity(size_t elem_size)
{
    if (elem_size == 1)
        return 8;
    return elem_size <= 1024 ? 4 : 1;
}

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    const size_t min_capacity = get_min_capacity(request->elem_size);
    return compute_amortized_capacity(request,
                                      grow_max(min_capacity, multiply_by_two(request->capacity)));
}

const struct grow_policy grow_policy_rust = {
    .name = "rust",
    .summary = "x2, from 4 (8 for bytes, 1 above 1 KiB)",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .evidence = "Vec, Rust 1.95.0",
    .unrecorded = "repeat, items above 1 KiB",
};
