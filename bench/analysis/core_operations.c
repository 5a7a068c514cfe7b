#include "analysis/core_operations.h"

#include <math.h>

/*
 * An O(n) cost is visible at a size if the number of elements copied per append is at least
 * MIN_VISIBLE_COPY_COUNT, and at least MIN_VISIBLE_COPY_RATIO times that of every O(1) policy.
 */
constexpr double MIN_VISIBLE_COPY_COUNT = 100;
constexpr double MIN_VISIBLE_COPY_RATIO = 2;

/* `in_place_series` requires METRIC_MOVES / METRIC_REALLOCS to be below this fraction. */
constexpr double MAX_IN_PLACE_MOVE_FRACTION = 0.5;

struct timed_size {
    size_t n;
    size_t timed_count; /* The number of series that were timed at `n`. */
};

const struct series_group *find_core_operation_group(const GPtrArray *groups,
                                                     enum core_operation operation)
{
    static const char *const workloads[] = {
        [CORE_APPEND] = "append", [CORE_TAIL_POP] = "pop-tail", [CORE_HEAD_POP] = "pop-head"};
    return series_groups_find_by_workload(groups, workloads[operation]);
}

static void select_core_operation_series(struct core_operations *operations,
                                         const GPtrArray *groups, bool includes_containers)
{
    const struct series_group *appends = find_core_operation_group(groups, CORE_APPEND),
                              *tail_pops = find_core_operation_group(groups, CORE_TAIL_POP),
                              *head_pops = find_core_operation_group(groups, CORE_HEAD_POP);
    if (!appends || !tail_pops || !head_pops)
        return;
    if (tail_pops->elem_size != appends->elem_size || head_pops->elem_size != appends->elem_size)
        return;
    for (size_t i = 0; i < appends->series->len; i++) {
        const struct series *append = appends->series->pdata[i],
                            *tail_pop = series_group_find_matching_series(tail_pops, append),
                            *head_pop = series_group_find_matching_series(head_pops, append);
        const bool is_eligible = append->is_container
                                     ? includes_containers && append->uses_primary_allocator
                                     : append->is_primary_config;
        if (!is_eligible || !tail_pop || !head_pop)
            continue;
        g_ptr_array_add(operations->series[CORE_APPEND], (void *)append);
        g_ptr_array_add(operations->series[CORE_TAIL_POP], (void *)tail_pop);
        g_ptr_array_add(operations->series[CORE_HEAD_POP], (void *)head_pop);
    }
}

/*
 * Returns the size of the first series in `series_list` that maximizes `timed_count`. Ties select
 * the largest size.
 */
static struct timed_size find_size_with_max_timed_count(const GPtrArray *series_list)
{
    const struct series *first = series_list->pdata[0];
    struct timed_size best = {};
    for (size_t i = 0; i < first->results->len; i++) {
        struct timed_size size = {.n = series_get_result(first, i)->key.n};
        for (size_t j = 0; j < series_list->len; j++)
            size.timed_count += series_is_timed(series_list->pdata[j], size.n);
        if (size.timed_count >= best.timed_count)
            best = size;
    }
    return best;
}

static void select_core_operation_sizes(struct core_operations *operations)
{
    const struct timed_size tail_pop =
                                find_size_with_max_timed_count(operations->series[CORE_TAIL_POP]),
                            head_pop =
                                find_size_with_max_timed_count(operations->series[CORE_HEAD_POP]);
    g_autoptr(GPtrArray) pop_series = g_ptr_array_new();
    g_ptr_array_extend(pop_series, operations->series[CORE_TAIL_POP], nullptr, nullptr);
    g_ptr_array_extend(pop_series, operations->series[CORE_HEAD_POP], nullptr, nullptr);
    const struct timed_size shared = find_size_with_max_timed_count(pop_series);

    /* CORE_TAIL_POP and CORE_HEAD_POP times are comparable only at the same n. */
    const bool can_share_size =
        shared.n == head_pop.n && shared.timed_count == tail_pop.timed_count + head_pop.timed_count;
    operations->sizes[CORE_APPEND] =
        find_size_with_max_timed_count(operations->series[CORE_APPEND]).n;
    operations->sizes[CORE_TAIL_POP] = can_share_size ? shared.n : tail_pop.n;
    operations->sizes[CORE_HEAD_POP] = head_pop.n;
}

struct core_operations select_core_operations(const GPtrArray *groups, bool includes_containers)
{
    struct core_operations operations = {};
    for (size_t i = 0; i < CORE_OPERATION_COUNT; i++)
        operations.series[i] = g_ptr_array_new();
    select_core_operation_series(&operations, groups, includes_containers);
    if (operations.series[CORE_APPEND]->len)
        select_core_operation_sizes(&operations);
    return operations;
}

void core_operations_clear(struct core_operations *operations)
{
    for (size_t i = 0; i < CORE_OPERATION_COUNT; i++)
        g_ptr_array_unref(operations->series[i]);
}

struct append_cost_summary summarize_append_cost(const struct core_operations *operations)
{
    const GPtrArray *series_list = operations->series[CORE_APPEND];
    const size_t n = operations->sizes[CORE_APPEND];
    struct append_cost_summary summary = {};
    complexity_summary_init(&summary.complexity);
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        const double copied_count =
            series_get_median(series, n, METRIC_COPY_BYTES) / (double)series->key->elem_size;
        complexity_summary_add_series(
            &summary.complexity, classify_append_complexity(series_find_growth_sequence(series)),
            series, copied_count / (double)n);
    }

    const struct value_range constant = summary.complexity.classes[COMPLEXITY_CONSTANT].range,
                             linear = summary.complexity.classes[COMPLEXITY_LINEAR].range;
    if (!linear.count)
        return summary;
    const double min_visible_count =
        fmax(MIN_VISIBLE_COPY_COUNT, MIN_VISIBLE_COPY_RATIO * constant.max);
    summary.needs_larger_size = linear.min < min_visible_count;

    const struct series *worst = linear.max_source;
    const double move_count = series_get_median(worst, n, METRIC_MOVES),
                 resize_count = series_get_median(worst, n, METRIC_REALLOCS);
    if (linear.max >= min_visible_count && move_count < MAX_IN_PLACE_MOVE_FRACTION * resize_count) {
        summary.in_place_series = worst;
        summary.in_place_move_count = move_count;
    }
    return summary;
}

GPtrArray *select_shared_primary_series(const struct series_group *group,
                                        const struct series_group *other_group)
{
    GPtrArray *selected = g_ptr_array_new();
    for (size_t i = 0; i < group->series->len; i++) {
        struct series *series = group->series->pdata[i];
        if (series->is_primary_config && series_group_find_matching_series(other_group, series))
            g_ptr_array_add(selected, series);
    }
    return selected;
}
