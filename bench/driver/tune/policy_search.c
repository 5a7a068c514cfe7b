#include "driver/tune/policy_search.h"

#include "analysis/pareto.h"
#include "analysis/statistics.h"
#include "driver/cases/suite.h"
#include "driver/tune/policy_expression.h"
#include "model/cost.h"
#include "util/intern.h"

#include <math.h>

constexpr size_t MAX_TIMED_POLICY_COUNT = 12;

/*
 * Returns a new array of geometric policy specs: one for each combination of growth factor, minimum
 * capacity and shrink threshold that does not thrash.
 */
static char **generate_grid_specs(bool includes_shrinking)
{
    static const struct grow_ratio factors[] = {{17, 16}, {9, 8}, {5, 4}, {4, 3}, {3, 2},
                                                {7, 4},   {2, 1}, {3, 1}, {4, 1}};
    static const unsigned min_capacities[] = {0, 2, 4, 8, 16, 64};
    static const struct grow_ratio shrink_thresholds[] = {{0, 1}, {1, 8}, {1, 4}, {1, 2}, {3, 4}};
    const size_t threshold_count = includes_shrinking ? G_N_ELEMENTS(shrink_thresholds) : 1;
    g_autoptr(GStrvBuilder) specs = g_strv_builder_new();
    for (size_t i = 0; i < threshold_count; i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(factors); j++) {
            const struct grow_ratio threshold = shrink_thresholds[i], factor = factors[j];
            /*
             * Skips a thrashing policy: the load factor after growth, 1 / `factor`, must exceed
             * `threshold`.
             */
            if (factor.over * threshold.over >= factor.under * threshold.under)
                continue;
            for (size_t k = 0; k < G_N_ELEMENTS(min_capacities); k++) {
                g_autofree char *spec = g_strdup_printf(
                    "geometric:factor=%s,min=%u,shrink=%s", format_ratio(factor).text,
                    min_capacities[k], format_ratio(threshold).text);
                g_strv_builder_add(specs, spec);
            }
        }
    }
    return g_strv_builder_end(specs);
}

/* Adds the canonical form of each of `specs` to `tuning->current_specs`. */
static bool store_current_specs(struct tuning_metadata *tuning, char **specs, GError **error)
{
    for (char **spec = specs; *spec; spec++) {
        const struct policy_spec *policy_spec = policy_spec_open(*spec, true, error);
        if (!policy_spec)
            return false;
        string_set_add_member(tuning->current_specs, policy_spec->text);
    }
    return true;
}

/* Returns a new list of the simulated cases of `grid_specs`, then of `current_specs`, or NULL. */
static struct case_list *simulate_policies(const struct axes *overrides, char **grid_specs,
                                           char **current_specs, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)grid_specs);
    g_strv_builder_addv(builder, (const char **)current_specs);
    g_auto(GStrv) specs = g_strv_builder_end(builder);
    struct axes axes = *overrides;
    axes.values[AXIS_POLICY] = specs;
    axes.values[AXIS_CONTAINER] = (char *[]){nullptr};

    g_autoptr(CaseList) list = suite_expand_with_reduced_sizes(REDUCED_SUITE, &axes, error);
    if (!list || !case_list_simulate(list, error) ||
        !case_list_check_simulations(list, EXIT_OK, error))
        return nullptr;
    return g_steal_pointer(&list);
}

/*
 * Returns the element of `points` whose `source` is `policy_spec`. Appends one with `x` and `y` of
 * 0 if there is none.
 */
static struct pareto_point *ensure_policy_point(GArray *points,
                                                const struct policy_spec *policy_spec)
{
    size_t index = 0;
    while (index < points->len &&
           g_array_index(points, struct pareto_point, index).source != policy_spec)
        index++;
    if (index == points->len)
        g_array_append_vals(points, &(struct pareto_point){.source = policy_spec}, 1);
    return &g_array_index(points, struct pareto_point, index);
}

/*
 * Returns a new array with a struct pareto_point for each policy of `list`, in order of appearance.
 * Over the policy's cases, `x` is the maximum unused fraction, and `y` is the sum of the logarithms
 * of the estimated times per op.
 */
static GArray *compute_policy_costs(const struct case_list *list)
{
    GArray *points = g_array_new(false, false, sizeof(struct pareto_point));
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        const grow_u128 *counters = bench_case->simulation->counters;
        const double unused_fraction = compute_unused_fraction(
            (double)counters[METRIC_MEAN_WASTED_BYTES], (double)counters[METRIC_MEAN_LIVE_BYTES]);
        struct pareto_point *point = ensure_policy_point(points, bench_case->policy_spec);
        point->x = fmax(point->x, unused_fraction);
        point->y += log(cost_estimate_warm_ns_per_op(counters));
    }
    return points;
}

/*
 * Appends up to MAX_TIMED_POLICY_COUNT policies to `tuning->frontier_policies`, evenly spaced among
 * the first `point_count` points of `frontier`.
 */
static void store_frontier_policies(struct tuning_metadata *tuning, const GArray *frontier,
                                    size_t point_count)
{
    const size_t selected_count = MIN(point_count, MAX_TIMED_POLICY_COUNT);
    for (size_t i = 0; i < selected_count; i++) {
        const size_t index = i * (point_count - 1) / MAX(1, selected_count - 1);
        const struct policy_spec *policy_spec =
            g_array_index(frontier, struct pareto_point, index).source;
        g_autofree char *expression = format_geometric_expression(&policy_spec->storage.geometric);
        const struct tuned_policy policy = {.spec = policy_spec->text,
                                            .expression = intern_string(expression)};
        g_array_append_val(tuning->frontier_policies, policy);
    }
}

static bool has_selected_policy(const struct bench_case *bench_case, const void *user_data)
{
    const struct run_metadata *metadata = user_data;
    const char *spec = bench_case->policy_spec->text;
    return metadata_find_tuned_policy(metadata, spec) ||
           string_set_has_member(metadata->tuning.current_specs, spec);
}

struct case_list *search_policies(const struct axes *overrides, double max_unused_fraction,
                                  struct run_metadata *metadata, GError **error)
{
    g_auto(GStrv) current_specs = axes_split_values(overrides, AXIS_POLICY);
    if (!store_current_specs(&metadata->tuning, current_specs, error))
        return nullptr;
    /* The default workloads are the application workloads, which never pop. */
    g_auto(GStrv) grid_specs = generate_grid_specs(overrides->values[AXIS_WORKLOAD] != nullptr);
    g_autoptr(CaseList) list = simulate_policies(overrides, grid_specs, current_specs, error);
    if (!list)
        return nullptr;

    g_autoptr(GArray) points = compute_policy_costs(list);
    /* Removes the points of `current_specs`. */
    g_array_set_size(points, g_strv_length(grid_specs));
    g_autoptr(GArray) frontier = compute_pareto_frontier(points, 1);
    size_t eligible_count = 0;
    while (eligible_count < frontier->len &&
           g_array_index(frontier, struct pareto_point, eligible_count).x <= max_unused_fraction)
        eligible_count++;
    if (eligible_count == 0)
        return FAIL_NULL(error, EXIT_USAGE,
                         "--max-waste %g%%: no geometric policy meets this limit on these cases; "
                         "the minimum is %.3g%%, and exact-fit has no unused capacity",
                         100 * max_unused_fraction,
                         100 * g_array_index(frontier, struct pareto_point, 0).x);

    store_frontier_policies(&metadata->tuning, frontier, eligible_count);
    metadata->tuning.searched_count = points->len;
    case_list_filter(list, has_selected_policy, metadata);
    return g_steal_pointer(&list);
}
