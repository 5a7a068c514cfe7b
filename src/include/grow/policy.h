/*
 * A growth policy is a table of pure functions that compute capacities. A policy allocates
 * nothing and has no mutable state, so any number of arrays and threads can share one.
 *
 * Sizes and capacities are element counts. A policy must saturate on overflow instead of
 * wrapping; the array rejects a capacity that is too large with GROW_EOVERFLOW.
 */
#ifndef GROW_POLICY_H
#define GROW_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * The array operations. grow_op_adds() and grow_op_removes() require that the additions
 * are declared first, followed by the removals.
 */
enum grow_op {
    GROW_OP_APPEND,
    GROW_OP_INSERT,
    GROW_OP_EXTEND,
    GROW_OP_REPEAT,
    GROW_OP_POP,
    GROW_OP_POP_FRONT,
    GROW_OP_REMOVE,
    GROW_OP_NEW,
    GROW_OP_RESERVE,
    GROW_OP_CLEAR,
    GROW_OP_SHRINK,
    GROW_OP_FREE, /* Never passed to a policy. */
};

/* The built-in resize methods, which <grow/memory.h> describes. */
enum grow_move {
    GROW_MOVE_REALLOC,
    GROW_MOVE_COPY,
    GROW_MOVE_REMAP,
    GROW_MOVE_TIERED,
    GROW_MOVE_COUNT,
};

/* The input of a policy's `capacity` function. */
struct grow_request {
    enum grow_op op;
    bool has_buffer;
    size_t size;     /* The size before the op. */
    size_t need;     /* The size after the op; for a reserve, the requested capacity. */
    size_t capacity; /* The capacity before the op. */
    size_t elem_size;
};

/*
 * Runtime-specific exceptions to the default resize behavior. The fast paths of append and tail
 * pop do not read these fields.
 */
struct grow_quirks {
    /* `has_buffer` stays true after a pop shrinks the capacity to 0. */
    bool pop_keeps_buffer;
    /* An insert queries the policy if it would make the size equal to the capacity. */
    bool insert_leaves_slot;
    /* `shrink_below` does not apply to head pops. */
    bool head_pop_keeps_capacity;
    /* `capacity` may return less than `need` for a reserve. */
    bool reserve_may_defer;

    /*
     * Returns whether an insert or a head pop on a flat array queries the policy although no resize
     * is required. After the function has returned false, it must return false while `op` is
     * repeated at the same `capacity`. A deque queries the policy for such a head pop only below
     * the shrink threshold, and passes it as GROW_OP_POP. May be NULL.
     */
    bool (*forces_query)(enum grow_op op, size_t size, size_t capacity);
};

struct grow_policy {
    const char *name;
    const char *summary;

    /*
     * Returns the new capacity; 0 releases the buffer. A result below `request->need` makes the op
     * fail with GROW_EPOLICY, and is never clamped.
     *
     * Called when an addition or a reserve exceeds the capacity, when a pop leaves fewer elements
     * than `shrink_below`, and for every new, remove, clear and shrink.
     */
    size_t (*capacity)(const struct grow_policy *policy, const struct grow_request *request);

    /*
     * Returns the shrink threshold: a pop calls `capacity` if the new size is below the threshold.
     * 0 disables shrinking on pops. The array caches the result until its capacity changes.
     */
    size_t (*shrink_below)(const struct grow_policy *policy, size_t capacity, size_t elem_size);

    enum grow_move move;

    /*
     * If nonzero, adding `stride` to a request's `size`, `need` and `capacity` adds `stride` to the
     * result.
     */
    size_t stride;

    struct grow_quirks quirks;

    const char *aliases;    /* Alternative names, separated by spaces. */
    const char *evidence;   /* The runtime versions that the policy was tested against. */
    const char *unrecorded; /* The unverified ops, separated by ", ". */
};

/* Returns the built-in policy whose name or alias is `name`, or NULL if there is none. */
const struct grow_policy *grow_policy_find(const char *name);

/* Returns the built-in policy at `index`, or NULL if `index` is out of range. */
const struct grow_policy *grow_policy_at(size_t index);

static inline size_t grow_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t grow_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t grow_add_saturating(size_t a, size_t b)
{
    return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

static inline size_t grow_mul_saturating(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

/* Rounds `value` up to a multiple of `multiple`. Saturates at SIZE_MAX. */
static inline size_t grow_round_up(size_t value, size_t multiple)
{
    size_t remainder = value % multiple;
    return remainder ? grow_add_saturating(value, multiple - remainder) : value;
}

static inline bool grow_op_adds(enum grow_op op)
{
    return op <= GROW_OP_REPEAT;
}

static inline bool grow_op_removes(enum grow_op op)
{
    return op >= GROW_OP_POP && op <= GROW_OP_REMOVE;
}

/*
 * Returns the result of `policy->quirks.forces_query`, or false if that function pointer is NULL.
 */
static inline bool grow_is_query_forced(const struct grow_policy *policy, enum grow_op op,
                                        size_t size, size_t capacity)
{
    return __builtin_expect(policy->quirks.forces_query != NULL, 0) &&
           policy->quirks.forces_query(op, size, capacity);
}

/*
 * Returns the new capacity for a policy that has only a growth formula, whose result is
 * `grown_capacity`. An addition gets max(`need`, `grown_capacity`), a removal keeps the
 * capacity, and new, reserve, clear and shrink get exactly `need`.
 */
static inline size_t grow_usual_capacity(const struct grow_request *request, size_t grown_capacity)
{
    if (__builtin_expect(grow_op_adds(request->op), 1))
        return grow_max(request->need, grown_capacity);
    return grow_op_removes(request->op) ? request->capacity : request->need;
}

/* A `shrink_below` function that disables shrinking on pops. */
static inline size_t grow_never_shrink(const struct grow_policy *policy, size_t capacity,
                                       size_t elem_size)
{
    (void)policy;
    (void)capacity;
    (void)elem_size;
    return 0;
}

#ifdef __cplusplus
}
#endif
#endif
