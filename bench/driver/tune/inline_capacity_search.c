#include "driver/tune/inline_capacity_search.h"

#include "model/cost.h"

#include <math.h>

/* The search tests the inline capacity 0 and each power of two up to MAX_SEARCHED_CAPACITY. */
constexpr size_t MAX_SEARCHED_CAPACITY = 32;

/*
 * The minimum reduction in reallocs for which a larger inline capacity is selected, as a fraction
 * of the reallocs of inline:0.
 */
constexpr double MIN_REALLOC_SAVING = 0.05;

/*
 * Every policy of `list` has the same cases, apart from its default resize method. Returns the
 * policy whose cases to copy: `preferred_spec` if `list` has a case with `preferred_spec`, and
 * otherwise the policy of the first case.
 */
static const struct policy_spec *select_template_policy(const struct case_list *list,
                                                        const struct policy_spec *preferred_spec)
{
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        if (bench_case->policy_spec == preferred_spec)
            return preferred_spec;
    }
    const struct bench_case *first_case = list->cases->pdata[0];
    return first_case->policy_spec;
}

static bool add_inline_capacity_cases(struct case_list *list, struct bench_case bench_case,
                                      const struct policy_spec *policy_spec, GError **error)
{
    bench_case.policy_spec = policy_spec;
    bench_case.subject = get_policy_subject(policy_spec);
    for (size_t capacity = 0; capacity <= MAX_SEARCHED_CAPACITY; capacity = MAX(1, 2 * capacity)) {
        bench_case.layout = make_inline_layout(capacity);
        if (!case_list_add(list, bench_case, error))
            return false;
    }
    return true;
}

static struct case_list *simulate_inline_capacities(const struct case_list *policy_cases,
                                                    const struct policy_spec *policy_spec,
                                                    GError **error)
{
    const struct policy_spec *template_spec = select_template_policy(policy_cases, policy_spec);
    g_autoptr(CaseList) list = case_list_new();
    for (size_t i = 0; i < policy_cases->cases->len; i++) {
        const struct bench_case *bench_case = policy_cases->cases->pdata[i];
        const bool has_multiple_arrays = bench_case->simulation->previous_array_count > 1;
        if (bench_case->policy_spec != template_spec || !has_multiple_arrays)
            continue;
        if (!add_inline_capacity_cases(list, *bench_case, policy_spec, error))
            return nullptr;
    }
    return case_list_simulate(list, error) ? g_steal_pointer(&list) : nullptr;
}

/*
 * Returns the sum of the reallocs per op over the cases of `list` with `inline_capacity`. Returns
 * infinity if one of those cases failed, or its inline storage exceeds
 * MAX_RECOMMENDED_INLINE_BYTES.
 */
static double sum_reallocs_per_op(const struct case_list *list, size_t inline_capacity)
{
    double sum = 0;
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        if (bench_case->layout.inline_capacity != inline_capacity)
            continue;
        if (bench_case->simulation->error ||
            inline_capacity * bench_case->key.elem_size > MAX_RECOMMENDED_INLINE_BYTES)
            return INFINITY;
        const grow_u128 *counters = bench_case->simulation->counters;
        sum += (double)counters[METRIC_REALLOCS] / fmax(1, (double)counters[METRIC_OPS]);
    }
    return sum;
}

static bool has_selected_capacity(const struct bench_case *bench_case, const void *user_data)
{
    const bool *is_selected = user_data;
    return is_selected[bench_case->layout.inline_capacity];
}

struct case_list *search_inline_capacities(const struct case_list *policy_cases,
                                           const struct policy_spec *policy_spec, GError **error)
{
    struct case_list *list = simulate_inline_capacities(policy_cases, policy_spec, error);
    if (!list)
        return nullptr;

    bool is_selected[MAX_SEARCHED_CAPACITY + 1] = {};
    const double baseline_rate = sum_reallocs_per_op(list, 0);
    double min_rate = baseline_rate;
    for (size_t capacity = 1; capacity <= MAX_SEARCHED_CAPACITY; capacity *= 2) {
        const double rate = sum_reallocs_per_op(list, capacity);
        if (rate < min_rate - MIN_REALLOC_SAVING * baseline_rate) {
            is_selected[0] = true;
            is_selected[capacity] = true;
            min_rate = rate;
        }
    }
    case_list_filter(list, has_selected_capacity, is_selected);
    return list;
}
