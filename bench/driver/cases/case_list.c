#include "driver/cases/case_list.h"

#include "util/intern.h"

#include <string.h>

constexpr int MAX_CASE_COUNT = 1000000;

struct case_list *case_list_new(void)
{
    struct case_list *list = g_new0(struct case_list, 1);
    list->cases = g_ptr_array_new_with_free_func(g_free);
    list->cases_by_key = g_hash_table_new(case_key_hash, case_key_equal);
    list->workloads_by_spec =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)workload_free);
    list->simulation_arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    return list;
}

void case_list_free(struct case_list *list)
{
    g_ptr_array_unref(list->cases);
    g_hash_table_unref(list->cases_by_key);
    g_hash_table_unref(list->workloads_by_spec);
    g_ptr_array_unref(list->simulation_arrays);
    g_free(list);
}

static void resolve_layout_and_resize_method(struct bench_case *bench_case)
{
    const enum grow_move default_method = bench_case->policy_spec->policy->move;
    if (case_is_container(bench_case)) {
        bench_case->layout = make_layout(bench_case->subject->model_layout);
        bench_case->resize_method = default_method;
        return;
    }
    if (!bench_case->uses_default_resize_method)
        return;
    bench_case->resize_method = default_method;
    /*
     * If the profiled call site has `resizes_by_copy`, GROW_MOVE_COPY replaces realloc, because a
     * change of policy does not change the call site's resize method.
     */
    if (default_method == GROW_MOVE_REALLOC && bench_case->workload->call_site.resizes_by_copy) {
        bench_case->resize_method = GROW_MOVE_COPY;
        bench_case->uses_default_resize_method = false;
    }
}

/*
 * Returns the key of `bench_case`. The layout and resize method of a container are empty, so that
 * cases which differ only in those axes have equal keys.
 */
static struct case_key make_case_key(const struct bench_case *bench_case)
{
    const bool is_container = case_is_container(bench_case);
    return (struct case_key){
        .subject = bench_case->subject->name,
        .layout = intern_string(is_container ? "" : bench_case->layout.name),
        .resize_method =
            intern_string(is_container ? "" : resize_method_names[bench_case->resize_method]),
        .allocator = intern_string(bench_case->allocator->name),
        .workload = bench_case->workload->name,
        .n = bench_case->workload->input ? NO_SIZE : bench_case->n,
        .elem_size = bench_case->key.elem_size};
}

bool case_list_add(struct case_list *list, struct bench_case bench_case, GError **error)
{
    const size_t elem_size = bench_case.key.elem_size;
    if (!grow_is_allocatable(bench_case.n, elem_size))
        return FAIL(error, EXIT_USAGE,
                    "-n %zu: size overflows with %zu-byte elements; use at most %zu, or a smaller "
                    "--elem-size",
                    bench_case.n, elem_size, (size_t)PTRDIFF_MAX / elem_size);
    resolve_layout_and_resize_method(&bench_case);
    bench_case.key = make_case_key(&bench_case);
    bench_case.simulation = nullptr;

    struct bench_case *duplicate = g_hash_table_lookup(list->cases_by_key, &bench_case.key);
    if (duplicate) {
        duplicate->last_layer = MAX(duplicate->last_layer, bench_case.last_layer);
        duplicate->is_optional &= bench_case.is_optional;
        return true;
    }
    if (list->cases->len == MAX_CASE_COUNT)
        return FAIL(error, EXIT_USAGE,
                    "the axes exceed the limit of %d cases; use fewer values on one axis",
                    MAX_CASE_COUNT);
    struct bench_case *copy = g_memdup2(&bench_case, sizeof bench_case);
    g_ptr_array_add(list->cases, copy);
    g_hash_table_insert(list->cases_by_key, &copy->key, copy);
    return true;
}

void case_list_filter(struct case_list *list, case_predicate *predicate, const void *user_data)
{
    size_t case_count;
    g_autofree struct bench_case **cases =
        (struct bench_case **)g_ptr_array_steal(list->cases, &case_count);
    for (size_t i = 0; i < case_count; i++) {
        if (predicate(cases[i], user_data)) {
            g_ptr_array_add(list->cases, cases[i]);
        } else {
            g_hash_table_remove(list->cases_by_key, &cases[i]->key);
            g_free(cases[i]);
        }
    }
}

static int compare_workload_and_size(const void *a, const void *b)
{
    const struct bench_case *first = *(struct bench_case *const *)a;
    const struct bench_case *second = *(struct bench_case *const *)b;
    const int order = strcmp(first->key.workload, second->key.workload);
    return order ? order : (first->n > second->n) - (first->n < second->n);
}

GPtrArray *case_list_group_by_steps(const struct case_list *list)
{
    g_autoptr(GPtrArray) sorted_cases = g_ptr_array_new();
    g_ptr_array_extend(sorted_cases, list->cases, nullptr, nullptr);
    g_ptr_array_sort(sorted_cases, compare_workload_and_size);

    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    void **cases = sorted_cases->pdata;
    for (size_t i = 0; i < sorted_cases->len; i++) {
        if (i == 0 || compare_workload_and_size(&cases[i - 1], &cases[i]) != 0)
            g_ptr_array_add(groups, g_ptr_array_new());
        g_ptr_array_add(groups->pdata[groups->len - 1], cases[i]);
    }
    return groups;
}

/* Simulates the cases of `group`, which have the same steps, in one pass over the workload. */
static bool simulate_case_group(struct case_list *list, const GPtrArray *group, GError **error)
{
    GArray *simulations = g_array_new(false, true, sizeof(struct simulation));
    g_array_set_size(simulations, group->len);
    g_array_set_clear_func(simulations, (GDestroyNotify)simulation_clear);
    g_ptr_array_add(list->simulation_arrays, simulations);
    for (size_t i = 0; i < group->len; i++) {
        struct bench_case *bench_case = group->pdata[i];
        bench_case->simulation = &g_array_index(simulations, struct simulation, i);
        *bench_case->simulation =
            policy_init_simulation(bench_case->policy_spec, bench_case->key.elem_size,
                                   bench_case->layout.kind, bench_case->layout.inline_capacity);
    }
    const struct bench_case *first = group->pdata[0];
    return simulate_workload(first->workload, first->n, first->simulation, group->len, error);
}

bool case_list_simulate(struct case_list *list, GError **error)
{
    g_autoptr(GPtrArray) groups = case_list_group_by_steps(list);
    for (size_t i = 0; i < groups->len; i++) {
        if (!simulate_case_group(list, groups->pdata[i], error))
            return false;
    }
    return true;
}

bool case_list_check_simulations(const struct case_list *list, enum exit_status status,
                                 GError **error)
{
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        const GError *case_error = bench_case->simulation->error;
        if (case_error && (status == EXIT_OK || error_get_exit_status(case_error) == status)) {
            g_autofree char *name = case_key_format(&bench_case->key);
            return FAIL(error, case_error->code, "%s: %s", name, case_error->message);
        }
    }
    return true;
}
