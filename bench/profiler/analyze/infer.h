/* Infers a call site's element size and growth policy by maximum a posteriori estimation. */
#ifndef PROFILER_ANALYZE_INFER_H
#define PROFILER_ANALYZE_INFER_H

#include "model/model.h"
#include "policy/formula.h"
#include "profiler/analyze/observations.h"

/*
 * The minimum `explained_fraction` at which an inferred policy counts as matching the observations.
 */
constexpr double MIN_EXPLAINED_FRACTION = 0.5;

struct inferred_policy {
    size_t elem_size;
    const struct grow_policy *builtin; /* NULL if `formula` defines the policy. */
    struct formula formula;
    bool uses_slack;           /* Whether the capacity is based on malloc_usable_size. */
    size_t header_bytes;       /* The size of a block's header, modulo `elem_size`. */
    size_t headroom;           /* The unused capacity, in elements, at which an array grows. */
    double likelihood_score;   /* The log-likelihood ratio of the resizes against random sizes. */
    double explained_fraction; /* The fraction of capacity increases that the policy predicts. */
};

/*
 * Returns the most probable policy for `observations`. `shared_policy` is an additional candidate,
 * inferred from all call sites with the same `innermost_frames_id`; it may be NULL. If `allows_fit`
 * is true, the function may also fit a general formula, which takes milliseconds.
 */
struct inferred_policy infer_policy(const struct call_site_observations *observations,
                                    const struct inferred_policy *shared_policy, bool allows_fit);

/*
 * Returns the array config for `policy`. The config may point into `policy`, so it is valid only
 * until `policy` is moved or freed.
 */
struct grow_array_config inferred_policy_get_config(struct inferred_policy *policy);

/* Returns the spec of `policy` as a new string; the caller frees it. */
char *inferred_policy_format_spec(const struct inferred_policy *policy);

/* Returns the capacity, in elements, of a block with `requested_bytes` and `slack_bytes`. */
static inline size_t inferred_policy_get_capacity(const struct inferred_policy *policy,
                                                  size_t requested_bytes, size_t slack_bytes)
{
    return (requested_bytes + (policy->uses_slack ? slack_bytes : 0)) / policy->elem_size;
}

static inline size_t block_get_capacity(const struct history_block *block,
                                        const struct inferred_policy *policy)
{
    return inferred_policy_get_capacity(policy, block->requested_bytes, block->slack_bytes);
}

/* Returns the maximum number of elements that `block` held. */
static inline size_t block_get_length(const struct history_block *block,
                                      const struct inferred_policy *policy)
{
    const size_t written_count =
        (block->used_bytes + policy->elem_size - 1 - policy->header_bytes) / policy->elem_size;
    return MIN(block_get_capacity(block, policy), written_count);
}

#endif
