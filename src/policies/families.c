/* The geometric and linear policy families. grow_cpython_init() is defined in cpython.c. */
#include "arithmetic.h"

static size_t compute_geometric_shrink_threshold(const struct grow_policy *policy, size_t capacity,
                                                 size_t)
{
    const struct grow_geometric *geometric = (const struct grow_geometric *)policy;
    return capacity > geometric->min
               ? scale_size(capacity, geometric->shrink, geometric->shrink.under - 1)
               : 0;
}

static size_t compute_geometric_capacity(const struct grow_policy *policy,
                                         const struct grow_request *request)
{
    const struct grow_geometric *geometric = (const struct grow_geometric *)policy;
    size_t old_capacity = request->capacity;
    if (grow_op_removes(request->op) &&
        request->need < compute_geometric_shrink_threshold(policy, old_capacity, 0))
        return grow_min(old_capacity,
                        grow_max(geometric->min, scale_size(request->need, geometric->factor, 0)));
    return grow_usual_capacity(
        request, grow_max(geometric->min, scale_size(old_capacity, geometric->factor, 0)));
}

const struct grow_policy *grow_geometric_init(struct grow_geometric *geometric,
                                              struct grow_ratio factor, size_t min,
                                              struct grow_ratio shrink)
{
    if (!factor.under || factor.over <= factor.under || shrink.over > shrink.under)
        return nullptr;
    *geometric = (struct grow_geometric){
        .policy = {.name = "geometric",
                   .summary = "a constant factor",
                   .capacity = compute_geometric_capacity,
                   .shrink_below =
                       shrink.over ? compute_geometric_shrink_threshold : grow_never_shrink},
        .factor = factor,
        .shrink = shrink.over ? shrink : (struct grow_ratio){0, 1},
        .min = min,
    };
    return &geometric->policy;
}

static size_t compute_linear_capacity(const struct grow_policy *policy,
                                      const struct grow_request *request)
{
    return grow_usual_capacity(request, grow_round_up(request->need, policy->stride));
}

const struct grow_policy *grow_linear_init(struct grow_policy *policy, size_t step)
{
    *policy = (struct grow_policy){.name = "linear",
                                   .summary = "a constant step",
                                   .capacity = compute_linear_capacity,
                                   .shrink_below = grow_never_shrink,
                                   .stride = step};
    return step ? policy : nullptr;
}
