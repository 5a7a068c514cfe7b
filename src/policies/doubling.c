/*
 * Doubles the capacity when the array is full, and halves the capacity when the size is below
 * capacity / 4. The hysteresis prevents thrashing.
 */
#include <grow/policy.h>

static size_t compute_shrink_threshold(const struct grow_policy *, size_t capacity, size_t)
{
    return capacity / 4;
}

static size_t compute_capacity(const struct grow_policy *, const struct grow_request *request)
{
    size_t new_capacity = request->capacity;
    if (!grow_op_removes(request->op))
        return grow_usual_capacity(request, grow_add_saturating(new_capacity, new_capacity));
    while (request->need < new_capacity / 4)
        new_capacity /= 2;
    return new_capacity;
}

const struct grow_policy grow_policy_doubling = {
    .name = "doubling",
    .summary = "doubles when full; halves under a quarter full",
    .capacity = compute_capacity,
    .shrink_below = compute_shrink_threshold,
};
