/* The results of linting a policy. */
#ifndef POLICY_LINT_FINDING_H
#define POLICY_LINT_FINDING_H

#include "policy/guard.h"

enum lint_kind {
    LINT_NO_PROGRESS,
    LINT_BELOW_NEED,
    LINT_NOT_MONOTONIC,
    LINT_OVERFLOW,
    LINT_QUADRATIC_GROWTH,
    LINT_SHRINK_THRASH,
    /* The remaining kinds are notes and not faults, because they occur in production policies. */
    LINT_QUADRATIC_RESERVE_LOOP,
    LINT_SMALL_THRASH,
    LINT_HISTORY_DEPENDENCE,
    LINT_TOO_LARGE,
    LINT_KIND_COUNT,
};

/* Selects the member of the union in struct lint_finding. */
enum lint_detail_type {
    LINT_DETAIL_NONE, /* There is no finding. */
    LINT_DETAIL_INVALID_CAPACITY,
    LINT_DETAIL_THRESHOLD_OVERFLOW,
    LINT_DETAIL_CAPACITY_DROP,
    LINT_DETAIL_HISTORY_DEPENDENCE,
    LINT_DETAIL_COSTLY_GROWTH,
    LINT_DETAIL_THRASH,
    LINT_DETAIL_QUADRATIC_SHRINK,
};

/* The policy returns an invalid `new_capacity` for `request`. */
struct lint_invalid_capacity {
    struct grow_request request;
    size_t new_capacity;
    bool has_exact_capacity; /* True only for an overflow in an expr: policy. */
    wide_int exact_capacity; /* The result in 128-bit arithmetic. */
    /*
     * For LINT_NO_PROGRESS: whether an append to a full array of `request.capacity` + 1 also fails
     * to increase the capacity.
     */
    bool affects_next_capacity;
};

/* shrink_below overflows for `capacity`, and returns `threshold`. */
struct lint_threshold_overflow {
    size_t capacity;
    size_t threshold;
};

/*
 * A monotonicity violation: `larger_result` < `smaller_result`, where each result is the capacity
 * after an append to a full array of `larger_capacity` or `smaller_capacity`.
 */
struct lint_capacity_drop {
    size_t smaller_capacity, smaller_result;
    size_t larger_capacity, larger_result;
    size_t recovery_capacity; /* The next capacity that grows to at least `smaller_result`, or 0. */
};

/* `request` has a different result from an append with the same capacity and need. */
struct lint_history_dependence {
    struct grow_request request;
    size_t request_result;
    size_t append_result;
};

/*
 * A series of resizes whose cost, in copies per added element, is at least the result of
 * compute_copy_cost_threshold().
 */
struct lint_costly_growth {
    enum grow_op op;
    size_t batch_size;     /* The number of elements that each op adds. */
    size_t first_capacity; /* The capacity before the first resize. */
    size_t first_step;     /* The capacity that the first resize adds. */
    size_t last_size;      /* The size at the last resize. */
    size_t resize_count;
    double copied_element_count;
};

/* Starting from a full array of `capacity`, a cycle of appends and removals resizes twice. */
struct lint_thrash {
    enum grow_op removal_op;
    size_t capacity;
    size_t append_count, removal_count; /* The number of ops of each kind in one cycle. */
    /* A capacity of at least SMALL_ARRAY_SIZE with the same cycle; 0 for LINT_SMALL_THRASH. */
    size_t costly_capacity;
};

/* Emptying a full array of `capacity` shrinks it every `removals_per_shrink` ops. */
struct lint_quadratic_shrink {
    enum grow_op removal_op;
    size_t capacity;
    size_t first_shrink_size;
    size_t removals_per_shrink;
};

/* The smallest input found that reproduces one kind of defect. */
struct lint_finding {
    enum lint_detail_type detail_type;
    size_t elem_size;
    union {
        struct lint_invalid_capacity invalid_capacity;
        struct lint_threshold_overflow threshold_overflow;
        struct lint_capacity_drop capacity_drop;
        struct lint_history_dependence history_dependence;
        struct lint_costly_growth costly_growth;
        struct lint_thrash thrash;
        struct lint_quadratic_shrink quadratic_shrink;
    };
};

struct lint_result {
    struct lint_finding findings[LINT_KIND_COUNT]; /* Indexed by enum lint_kind. */
};

static inline bool lint_is_fault(enum lint_kind kind)
{
    return kind < LINT_QUADRATIC_RESERVE_LOOP;
}

static inline bool lint_has_finding(const struct lint_result *result, enum lint_kind kind)
{
    return result->findings[kind].detail_type != LINT_DETAIL_NONE;
}

/* Returns the number of findings in `result` that are faults. */
size_t lint_count_faults(const struct lint_result *result);

/* Returns the name of `kind` in the output of `growbench explain`. */
const char *lint_get_kind_name(enum lint_kind kind);

/* Returns a new string that describes the finding of `kind`, which must exist in `result`. */
char *lint_format_finding(const struct lint_result *result, enum lint_kind kind);

#endif
