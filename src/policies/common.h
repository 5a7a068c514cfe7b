/* Helpers that the policies of several runtimes share. */
#ifndef GROW_POLICIES_COMMON_H
#define GROW_POLICIES_COMMON_H

#include <grow/policy.h>

/* The `evidence` of a policy that is derived from source code, without a trace. */
#define GROW_SOURCE_ONLY "known from source only"

/* Returns 2 * `value`, saturating at SIZE_MAX. */
static inline size_t multiply_by_two(size_t value)
{
    return grow_add_saturating(value, value);
}

/* Returns 1.5 * `value`, rounded down and saturating at SIZE_MAX. */
static inline size_t multiply_by_three_halves(size_t value)
{
    return grow_add_saturating(value, value / 2);
}

/* Returns the smallest power of two that is at least `value`, or SIZE_MAX on overflow. */
static inline size_t round_up_to_power_of_two(size_t value)
{
    if (value > SIZE_MAX / 2 + 1)
        return SIZE_MAX;
    return value <= 1 ? 1 : (size_t)2 << (63 - __builtin_clzll(value - 1));
}

/*
 * Returns the new capacity with the semantics of std::vector: like grow_usual_capacity(), but a
 * clear keeps the buffer. A reserve returns `request->need`.
 */
static inline size_t compute_vector_capacity(const struct grow_request *request,
                                             size_t grown_capacity)
{
    return request->op == GROW_OP_CLEAR ? request->capacity
                                        : grow_usual_capacity(request, grown_capacity);
}

/* Like compute_vector_capacity(), but a reserve grows to at least `grown_capacity`. */
static inline size_t compute_amortized_capacity(const struct grow_request *request,
                                                size_t grown_capacity)
{
    return request->op == GROW_OP_RESERVE ? grow_max(request->need, grown_capacity)
                                          : compute_vector_capacity(request, grown_capacity);
}

#endif
