/*
 * Parameterized policies. Each init function fills in a caller-owned struct and returns a
 * pointer to the policy inside it, so the struct must outlive the arrays that use the policy.
 */
#ifndef GROW_FAMILIES_H
#define GROW_FAMILIES_H

#include <grow/policy.h>

#ifdef __cplusplus
extern "C" {
#endif

struct grow_ratio {
    uint32_t over, under;
};

struct grow_geometric {
    struct grow_policy policy;
    struct grow_ratio factor, shrink;
    size_t min;
};

/*
 * Initializes `geometric` as a policy that grows to max(need, `min`, capacity * `factor`). When the
 * size falls below capacity * `shrink`, the policy shrinks to max(`min`, size * `factor`); a
 * `shrink` of 0 disables shrinking. Returns NULL unless `factor` > 1 and `shrink` <= 1.
 */
const struct grow_policy *grow_geometric_init(struct grow_geometric *geometric,
                                              struct grow_ratio factor, size_t min,
                                              struct grow_ratio shrink);

/*
 * Initializes `policy` to grow to the next multiple of `step` and never to shrink on removals.
 * Returns NULL if `step` is 0.
 */
const struct grow_policy *grow_linear_init(struct grow_policy *policy, size_t step);

struct grow_cpython {
    struct grow_policy policy;
    struct grow_ratio share;
    size_t add, round, min;
};

/*
 * Initializes `cpython` as the CPython policy with custom constants. The policy grows to need +
 * need * `share` + `add`, rounded down to a multiple of `round`, and to at least `min`. CPython's
 * values are 1/8, 6, 4 and 0. Returns NULL if `round` or the denominator of `share` is 0.
 */
const struct grow_policy *grow_cpython_init(struct grow_cpython *cpython, struct grow_ratio share,
                                            size_t add, size_t round, size_t min);

#ifdef __cplusplus
}
#endif
#endif
