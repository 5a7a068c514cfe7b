/* Wraps a user's compiled policy, to report the inputs on which the policy crashes or hangs. */
#ifndef POLICY_GUARD_H
#define POLICY_GUARD_H

#include "util/error.h"

#include <grow/policy.h>

__extension__ typedef __int128 wide_int;

/* The functions of an expr: policy in 128-bit arithmetic, the reference for detecting overflow. */
struct wide_policy {
    wide_int (*compute_capacity)(const struct grow_request *request);
    wide_int (*compute_shrink_threshold)(size_t capacity, size_t elem_size);
    wide_int (*compute_max_size)(size_t elem_size); /* NULL if the spec has no max=. */
};

struct policy_guard {
    struct grow_policy policy; /* Must be first: the callbacks cast its address to the guard. */
    const struct grow_policy *inner;
    const char *spec_text; /* Interned, with control characters escaped. */
};

/*
 * Initializes `guard`, and returns a policy that forwards each call to `inner`. If a call divides
 * by zero, crashes or uses 1 s of CPU time, the process prints `spec_text` and the arguments, and
 * exits with status EXIT_FINDING. Not thread-safe. Reporting a stack overflow requires the
 * alternate signal stack from out_of_memory_install_handler().
 */
const struct grow_policy *guard_init(struct policy_guard *guard, const struct grow_policy *inner,
                                     const char *spec_text);

/* Calls `wide->compute_max_size` under the guard of `guarded_policy`, a result of guard_init(). */
wide_int guard_compute_max_size(const struct grow_policy *guarded_policy,
                                const struct wide_policy *wide, size_t elem_size);

#endif
