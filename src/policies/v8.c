/*
 * V8's array of small integers. A pop that shrinks the array releases half of the unused capacity.
 */
#include "common.h"

enum v8_version { V11, V14 };
constexpr int PADDING = 16;
/*
 * An extend to at least MIN_STEPWISE_EXTEND_SIZE elements ends at the capacity that single appends
 * would reach.
 */
constexpr int MIN_STEPWISE_EXTEND_SIZE = 10911;
/*
 * The maximum number of elements that a head pop shifts. If more remain, the pop left-trims the
 * buffer by one slot instead.
 */
constexpr int MAX_SHIFTED_COUNT = 100;
/*
 * A buffer above MAX_LEFT_TRIM_CAPACITY elements is allocated on dedicated pages, and is never
 * left-trimmed.
 */
constexpr int MAX_LEFT_TRIM_CAPACITY = 16382;

static size_t compute_padded_capacity(size_t need)
{
    return grow_add_saturating(multiply_by_three_halves(need), PADDING);
}

static size_t compute_shrink_threshold(const struct grow_policy *, size_t capacity, size_t)
{
    return capacity > PADDING ? (capacity - PADDING + 1) / 2 : 0;
}

static bool op_left_trims_buffer(enum grow_op op, size_t size, size_t capacity)
{
    return op == GROW_OP_POP_FRONT && size - 1 > MAX_SHIFTED_COUNT &&
           capacity <= MAX_LEFT_TRIM_CAPACITY;
}

static inline size_t compute_capacity_for_v8_version(enum v8_version version,
                                                     const struct grow_request *request)
{
    size_t capacity = request->capacity, need = request->need;
    if (request->op == GROW_OP_EXTEND && need >= MIN_STEPWISE_EXTEND_SIZE) {
        while (capacity < need)
            capacity = compute_padded_capacity(capacity + 1);
        return capacity;
    }
    if (need == 0 && grow_op_removes(request->op))
        return 0;
    if (request->op != GROW_OP_POP && request->op != GROW_OP_POP_FRONT)
        return grow_usual_capacity(request, compute_padded_capacity(need));
    const bool trims_left = op_left_trims_buffer(request->op, request->size, capacity);
    const size_t remaining_capacity = capacity - trims_left;
    if (need >= compute_shrink_threshold(nullptr, capacity, 0) || (trims_left && version == V14))
        return remaining_capacity;
    return remaining_capacity - (remaining_capacity - need + (version == V14)) / 2;
}

static size_t compute_v11_capacity(const struct grow_policy *, const struct grow_request *request)
{
    return compute_capacity_for_v8_version(V11, request);
}

static size_t compute_v14_capacity(const struct grow_policy *, const struct grow_request *request)
{
    return compute_capacity_for_v8_version(V14, request);
}

const struct grow_policy grow_policy_v8 = {
    .name = "v8",
    .summary = "V8 11, not V8 14: need x1.5 + 16; a pop trims under half",
    .capacity = compute_v11_capacity,
    .shrink_below = compute_shrink_threshold,
    .move = GROW_MOVE_COPY,
    .quirks = {.forces_query = op_left_trims_buffer},
    .evidence = "V8 11.3.244.8 (Node.js 20.20.2)",
    .unrecorded = "repeat, reserve, shrink, pop_front past 16382 slots",
};

const struct grow_policy grow_policy_v8_14 = {
    .name = "v8-14",
    .summary = "as v8, but a trim rounds down, and a head pop that cuts off a slot never trims",
    .capacity = compute_v14_capacity,
    .shrink_below = compute_shrink_threshold,
    .move = GROW_MOVE_COPY,
    .quirks = {.forces_query = op_left_trims_buffer},
    .evidence = "V8 14.6.202.34 (Node.js 26.15.1)",
    .unrecorded =
        "new, insert, extend, repeat, remove, reserve, clear, shrink, pop_front past 16382 slots",
};
