#include "analysis/growth_sequence.h"

#include <math.h>

struct growth_sequence series_find_growth_sequence(const struct series *series)
{
    struct growth_sequence sequence = {};
    if (series->is_container)
        return sequence;
    const GArray *steps = series->run->growth_steps;
    for (size_t i = 0; i < steps->len; i++) {
        const struct growth_step *step = &g_array_index(steps, struct growth_step, i);
        if (step->subject == series->key->subject && step->elem_size == series->key->elem_size) {
            if (!sequence.steps)
                sequence.steps = step;
            sequence.step_count++;
        } else if (sequence.steps) {
            break;
        }
    }
    return sequence;
}

struct growth_sequence growth_sequence_truncate(struct growth_sequence sequence, size_t max_size)
{
    size_t step_count = 0;
    while (step_count < sequence.step_count && sequence.steps[step_count].size <= max_size)
        step_count++;
    return (struct growth_sequence){.steps = sequence.steps, .step_count = step_count};
}

double growth_sequence_compute_final_ratio(struct growth_sequence sequence)
{
    if (!sequence.step_count)
        return NAN;
    const struct growth_step *last = &sequence.steps[sequence.step_count - 1];
    return (double)last->capacity / (double)last->size;
}

GArray *growth_sequence_replay_appends(struct growth_sequence sequence, size_t append_count)
{
    GArray *states = g_array_new(false, false, sizeof(struct append_state));
    size_t step_index = 0, resize_count = 0, total_copied_count = 0;
    for (size_t size = 1; size <= append_count; size++) {
        if (step_index < sequence.step_count && size > sequence.steps[step_index].capacity)
            step_index++;
        if (step_index == sequence.step_count)
            break;
        const struct growth_step *step = &sequence.steps[step_index];
        const bool is_resize = size == step->size;
        const size_t copied_count = is_resize ? size - 1 : 0;
        resize_count += is_resize;
        total_copied_count += copied_count;
        const struct append_state state = {.size = size,
                                           .capacity = step->capacity,
                                           .resize_count = resize_count,
                                           .copied_count = copied_count,
                                           .mean_copied_count =
                                               (double)total_copied_count / (double)size};
        g_array_append_val(states, state);
    }
    return states;
}

/* Appends the series of `group` whose policy is not yet in `visited_policies` to `selected`. */
static void select_unvisited_policies(const struct series_group *group,
                                      bool requires_primary_config, GHashTable *visited_policies,
                                      GPtrArray *selected)
{
    for (size_t i = 0; i < group->series->len; i++) {
        struct series *series = group->series->pdata[i];
        if (series->is_container || (requires_primary_config && !series->is_primary_config))
            continue;
        const bool is_new = g_hash_table_add(visited_policies, (void *)series->key->subject);
        if (is_new && series_find_growth_sequence(series).step_count)
            g_ptr_array_add(selected, series);
    }
}

GPtrArray *select_series_with_growth_steps(const struct series_group *group)
{
    GPtrArray *selected = g_ptr_array_new();
    g_autoptr(GHashTable) visited_policies = g_hash_table_new(nullptr, nullptr);
    select_unvisited_policies(group, true, visited_policies, selected);
    select_unvisited_policies(group, false, visited_policies, selected);
    return selected;
}

/*
 * Sets `state` to the array's state after `append_count` appends. Returns false if `append_count`
 * is 0 or exceeds the growth sequence of `series`.
 */
static bool find_append_state(const struct series *series, size_t append_count,
                              struct append_state *state)
{
    g_autoptr(GArray) states =
        growth_sequence_replay_appends(series_find_growth_sequence(series), append_count);
    if (!append_count || states->len < append_count)
        return false;
    *state = g_array_index(states, struct append_state, append_count - 1);
    return true;
}

struct value_range find_unused_capacity_extremes(const GPtrArray *series_list, size_t append_count)
{
    struct value_range range = {};
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        struct append_state state;
        if (find_append_state(series, append_count, &state))
            value_range_add_value(&range, (double)state.capacity - (double)state.size, series);
    }
    return range;
}

struct value_range find_amortized_cost_extremes(const GPtrArray *series_list, size_t append_count)
{
    struct value_range range = {};
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        struct append_state state;
        if (find_append_state(series, append_count, &state))
            value_range_add_value(&range, state.mean_copied_count, series);
    }
    return range;
}

struct value_range find_capacity_to_size_ratio_extremes(const GPtrArray *series_list,
                                                        size_t max_size)
{
    struct value_range range = {};
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        const struct growth_sequence sequence =
            growth_sequence_truncate(series_find_growth_sequence(series), max_size);
        value_range_add_value(&range, growth_sequence_compute_final_ratio(sequence), series);
    }
    return range;
}
