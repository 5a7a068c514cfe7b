#include "policy/growth_summary.h"

#include "model/capacity_sequence.h"

#include <math.h>

/*
 * `max_unused_fraction` excludes resizes from a capacity below MIN_SIGNIFICANT_CAPACITY, except for
 * the resize that reaches `max_size`.
 */
constexpr int MIN_SIGNIFICANT_CAPACITY = 100;

struct growth_summary growth_summary_compute(const struct grow_array_config *config,
                                             size_t max_size)
{
    struct growth_summary summary = {.capacities = g_array_new(false, false, sizeof(size_t))};
    struct capacity_sequence sequence = {.policy = config->policy,
                                         .elem_size = config->elem_size,
                                         .max_size = max_size,
                                         .max_step_count = GROWTH_SUMMARY_MAX_STEP_COUNT};
    size_t freed_capacity = 0;
    while (capacity_sequence_advance(&sequence)) {
        g_array_append_val(summary.capacities, sequence.capacity);
        if (!summary.first_reusable_capacity && freed_capacity >= sequence.capacity)
            summary.first_reusable_capacity = sequence.capacity;
        /* The old block is freed only after the new block is allocated. */
        freed_capacity = grow_add_saturating(freed_capacity, sequence.old_capacity);
        if (sequence.old_capacity >= MIN_SIGNIFICANT_CAPACITY || sequence.capacity >= max_size) {
            const double unused_fraction = 1 - (double)sequence.size / (double)sequence.capacity;
            summary.max_unused_fraction = fmax(summary.max_unused_fraction, unused_fraction);
        }
    }

    if (sequence.capacity >= max_size)
        summary.stop_reason = GROWTH_REACHED_SIZE;
    else if (sequence.step_count == sequence.max_step_count)
        summary.stop_reason = GROWTH_REACHED_STEP_LIMIT;
    else
        summary.stop_reason = GROWTH_POLICY_FAILED;
    return summary;
}

void growth_summary_clear(struct growth_summary *summary)
{
    g_clear_pointer(&summary->capacities, g_array_unref);
}

bool compute_append_costs(const struct grow_array_config *config, size_t append_count,
                          struct append_costs *costs)
{
    const struct grow_round_ops append = {.operation_count = 1,
                                          .operations = {{.op = GROW_OP_APPEND, .count = 1}}};
    struct grow_model model = {.config = *config};
    struct grow_state state = {};
    if (!append_count || grow_model_run(&model, &state, &append, append_count, 1) != GROW_OK)
        return false;

    const grow_u128 *sums = model.totals.sums;
    *costs = (struct append_costs){
        .append_count = append_count,
        .resize_count = sums[GROW_SUM_RESIZES],
        .copies_per_append = (double)sums[GROW_SUM_COPIED] / (double)append_count,
        .mean_unused_fraction = 1 - (double)sums[GROW_SUM_SIZE] / (double)sums[GROW_SUM_CAPACITY],
        .peak_unused_bytes = (double)model.totals.peak_unused_capacity * (double)config->elem_size};
    return true;
}

GArray *simulate_appends_then_pops(const struct grow_array_config *config, size_t append_count)
{
    GArray *states = g_array_new(false, false, sizeof(struct grow_state));
    struct grow_state state = {};
    g_array_append_val(states, state);
    for (size_t i = 0; i < 2 * append_count; i++) {
        const struct grow_operation operation = {
            .op = i < append_count ? GROW_OP_APPEND : GROW_OP_POP, .count = 1};
        struct grow_plan plan;
        if (grow_plan_operation(config, &state, &operation, &plan) != GROW_OK)
            break;
        state = plan.next;
        g_array_append_val(states, state);
    }
    return states;
}
