/* CPython's list, in five versions: over-allocates by 1/8, and shrinks when less than half full. */
#include "arithmetic.h"

enum cpython_version { V3_6, V3_9, V3_11, V3_12, V3_15 };
constexpr int V3_15_MAX_RETAINED_CAPACITY = 32;

static const struct grow_cpython default_constants = {.share = {1, 8}, .add = 6, .round = 4};

/* Returns the over-allocated capacity for a resize from `size` to `need` elements. */
GROW_INLINE size_t compute_padded_capacity(enum cpython_version version,
                                           const struct grow_cpython *constants, size_t size,
                                           size_t need)
{
    if (version == V3_6)
        return grow_add_saturating(need, need / 8 + (need < 9 ? 3 : 6));

    const size_t round = constants->round;
    const size_t padding =
        grow_add_saturating(scale_size(need, constants->share, 0), constants->add);
    size_t capacity = divide_size(grow_add_saturating(need, padding), round) * round;
    const bool is_large_jump = capacity < need || (need > size && need - size > capacity - need);
    if (is_large_jump)
        capacity = grow_max(need, divide_size(grow_add_saturating(need, round - 1), round) * round);
    return grow_max(capacity, constants->min);
}

static inline size_t compute_shrink_threshold(enum cpython_version version, size_t capacity)
{
    if (version == V3_15 && capacity <= V3_15_MAX_RETAINED_CAPACITY)
        return 1;
    /* Since 3.12, popping the only element frees the buffer even if the capacity is 1. */
    return grow_max(capacity / 2, version >= V3_12);
}

GROW_INLINE size_t compute_list_capacity(enum cpython_version version,
                                         const struct grow_cpython *constants,
                                         const struct grow_request *request)
{
    size_t need = request->need;
    if (grow_op_adds(request->op)) {
        if (version >= V3_11 && request->op == GROW_OP_EXTEND && !request->has_buffer)
            return grow_round_up(need, 2);
        return compute_padded_capacity(version, constants, request->size, need);
    }
    if (!grow_op_removes(request->op) || need == 0)
        return need;
    if (need == request->size || need >= compute_shrink_threshold(version, request->capacity))
        return request->capacity;
    return compute_padded_capacity(version, constants, request->size, need);
}

/*
 * Defines the policy of one version. Each version has its own functions, so that the version
 * tests are resolved at compile time.
 */
#define DEFINE_CPYTHON_POLICY(symbol, version, ...)                                          \
    static size_t symbol##_compute_capacity(const struct grow_policy *,                      \
                                            const struct grow_request *request)              \
    {                                                                                        \
        return compute_list_capacity(version, &default_constants, request);                  \
    }                                                                                        \
    static size_t symbol##_get_shrink_threshold(const struct grow_policy *, size_t capacity, \
                                                size_t)                                      \
    {                                                                                        \
        return compute_shrink_threshold(version, capacity);                                  \
    }                                                                                        \
    const struct grow_policy grow_policy_##symbol = {.capacity = symbol##_compute_capacity,  \
                                                     .shrink_below =                         \
                                                         symbol##_get_shrink_threshold,      \
                                                     .unrecorded = "reserve, shrink",        \
                                                     __VA_ARGS__};

DEFINE_CPYTHON_POLICY(
    cpython, V3_12, .name = "cpython",
    .summary =
        "Python's list: grows by an eighth plus 6, to a multiple of 4; shrinks under half full",
    .aliases = "cpython-3.12 cpython-3.13 cpython-3.14 cpython-3.15.0",
    .evidence = "CPython 3.12.1, 3.13.0, 3.14.8")

DEFINE_CPYTHON_POLICY(
    cpython_3_6, V3_6, .name = "cpython-3.6",
    .summary = "Python's older list: grows by an eighth plus 3 or 6; shrinks under half full",
    .aliases = "cpython-2.7 cpython-3.7 cpython-3.8",
    .evidence = "CPython 2.7.18, 3.6.15, 3.7.16, 3.8.18")

DEFINE_CPYTHON_POLICY(cpython_3_9, V3_9, .name = "cpython-3.9",
                      .summary = "as cpython, with no tight first extend",
                      .evidence = "CPython 3.9.18")

DEFINE_CPYTHON_POLICY(cpython_3_11, V3_11, .name = "cpython-3.11",
                      .summary = "as cpython, but a list popped empty keeps a buffer",
                      .aliases = "cpython-3.10", .evidence = "CPython 3.10.13, 3.11.7",
                      .quirks = {.pop_keeps_buffer = true})

DEFINE_CPYTHON_POLICY(cpython_3_15, V3_15, .name = "cpython-3.15",
                      .summary = "as cpython, but up to 32 slots never shrink",
                      .evidence = "CPython 3.15.1")

static size_t compute_parameterized_list_capacity(const struct grow_policy *policy,
                                                  const struct grow_request *request)
{
    return compute_list_capacity(V3_12, (const struct grow_cpython *)policy, request);
}

const struct grow_policy *grow_cpython_init(struct grow_cpython *cpython, struct grow_ratio share,
                                            size_t add, size_t round, size_t min)
{
    *cpython = (struct grow_cpython){
        .policy = {.name = "cpython",
                   .summary = "cpython with other constants",
                   .capacity = compute_parameterized_list_capacity,
                   .shrink_below = cpython_get_shrink_threshold,
                   .unrecorded = grow_policy_cpython.unrecorded},
        .share = share,
        .add = add,
        .round = round,
        .min = min,
    };
    return share.under && round ? &cpython->policy : nullptr;
}
