/* The interface between lint.c and the individual checks. */
#ifndef POLICY_LINT_CHECKS_H
#define POLICY_LINT_CHECKS_H

#include "model/model.h"
#include "policy/lint/finding.h"
#include "policy/spec.h"

/* The size in elements below which copying an array counts as a constant cost. */
constexpr int SMALL_ARRAY_SIZE = 1024;
/*
 * A resize is costly if it copies at least COSTLY_COPIES_PER_OP elements per op until the next
 * resize.
 */
constexpr int COSTLY_COPIES_PER_OP = 64;

struct lint_context {
    const struct policy_spec *spec;
    size_t elem_size;
    size_t max_size;          /* The largest `need` in any request. */
    const size_t *capacities; /* The capacities to probe: ascending, and less than `max_size`. */
    size_t capacity_count;
    struct lint_result *result;
};

/* Checks the capacity that the policy returns for single requests. */
void lint_check_capacities(const struct lint_context *context);

/* Checks the amortized cost of repeated additions. */
void lint_check_growth_cost(const struct lint_context *context);

/* Checks the amortized cost of repeated removals, and of alternating appends and removals. */
void lint_check_shrink_cost(const struct lint_context *context);

/*
 * Returns whether `new_capacity`, the result of `spec` for `request`, differs from the result in
 * 128-bit arithmetic. Saturation at SIZE_MAX is not an overflow. False unless `spec` is an expr:.
 */
bool lint_has_overflow(const struct policy_spec *spec, const struct grow_request *request,
                       size_t new_capacity);

/*
 * Returns the largest size at which costs are checked. The limit is lower than `context->max_size`
 * because a policy may legitimately reduce its growth factor as the buffer size approaches
 * PTRDIFF_MAX.
 */
static inline size_t lint_get_cost_size_limit(const struct lint_context *context)
{
    return MIN(context->max_size, ((size_t)1 << 52) / context->elem_size);
}

/*
 * Stores `finding`, with `context->elem_size`, in `context->result->findings[kind]`, unless that
 * entry is already set.
 */
static inline void lint_add_finding(const struct lint_context *context, enum lint_kind kind,
                                    struct lint_finding finding)
{
    finding.elem_size = context->elem_size;
    if (!lint_has_finding(context->result, kind))
        context->result->findings[kind] = finding;
}

#endif
