/* Checks a policy for common defects, at capacities up to the largest that can be allocated. */
#ifndef POLICY_LINT_LINT_H
#define POLICY_LINT_LINT_H

#include "policy/lint/finding.h"
#include "policy/spec.h"

/*
 * Lints `spec` with elements of `elem_size` bytes. With `checks_extra_sizes`, also lints `spec`
 * with elements of 1, 24 and 4096 bytes. The result holds the first finding of each kind.
 */
struct lint_result lint_policy(const struct policy_spec *spec, size_t elem_size,
                               bool checks_extra_sizes);

/* The result of one call of a policy. */
struct lint_step_result {
    size_t new_capacity;
    enum grow_status status;
    bool has_overflow; /* Always false unless the policy is an expr: policy. */
};

/* Evaluates `spec` for `request`, whose capacity may be too large to allocate. */
struct lint_step_result lint_evaluate_step(const struct policy_spec *spec,
                                           const struct grow_request *request);

#endif
