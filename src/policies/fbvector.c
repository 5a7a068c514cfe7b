/* folly's fbvector without jemalloc: grows by 1.5x from 4 KiB to 128 KiB, and otherwise by 2x. */
#include "common.h"

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    size_t old_capacity = request->capacity, elem_size = request->elem_size;
    if (old_capacity == 0)
        return compute_vector_capacity(request, 64 / elem_size);
    bool is_medium_size = old_capacity >= 4096 / elem_size && old_capacity <= 131072 / elem_size;
    return compute_vector_capacity(request, is_medium_size ? (3 * old_capacity + 1) / 2
                                                           : multiply_by_two(old_capacity));
}

const struct grow_policy grow_policy_fbvector = {
    .name = "fbvector",
    .summary = "x2 from 64 bytes, but x1.5 from 4 to 128 KiB",
    .capacity = compute_capacity,
    .shrink_below = grow_never_shrink,
    .move = GROW_MOVE_COPY,
    .evidence = "folly 2026.01.19.00 without jemalloc",
    .unrecorded = "repeat",
};
