/* Keeps the capacity equal to the size, so every op that changes the size causes a resize. */
#include <grow/policy.h>

static size_t compute_shrink_threshold(const struct grow_policy *, size_t capacity, size_t)
{
    return capacity;
}

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    return request->need;
}

const struct grow_policy grow_policy_exact_fit = {
    .name = "exact-fit",
    .summary = "keeps no spare room, so it resizes on every append and pop",
    .capacity = compute_capacity,
    .shrink_below = compute_shrink_threshold,
    .stride = 1,
};
