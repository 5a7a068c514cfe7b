#include "driver/tune/tune.h"

#include "driver/build/prepare.h"
#include "driver/runner/machine.h"
#include "driver/tune/inline_capacity_search.h"
#include "driver/tune/policy_search.h"

constexpr double DEFAULT_BUDGET_SECONDS = 5;

/*
 * Returns a new list of the inline:K cases to time, under the first policy in `overrides`, or under
 * geometric:factor=2 if `overrides` has none. The list is empty if `overrides` sets AXIS_LAYOUT.
 * Returns NULL and sets `error` on invalid input.
 */
static struct case_list *select_inline_cases(const struct axes *overrides,
                                             const struct case_list *policy_cases,
                                             struct tuning_metadata *tuning, GError **error)
{
    if (overrides->values[AXIS_LAYOUT])
        return case_list_new();
    g_auto(GStrv) current_specs = axes_split_values(overrides, AXIS_POLICY);
    const struct policy_spec *policy_spec =
        policy_spec_open(current_specs[0] ? current_specs[0] : "geometric:factor=2", true, error);
    if (!policy_spec)
        return nullptr;
    struct case_list *list = search_inline_capacities(policy_cases, policy_spec, error);
    if (list && list->cases->len > 0)
        tuning->inline_policy = policy_spec->text;
    return list;
}

/*
 * The `needs_counters_probe` callback. An inline:K case requires PROBE_COUNTERS, because only the
 * heap metrics include the memory of inline storage.
 */
static bool has_inline_layout(const struct bench_case *bench_case)
{
    return bench_case->layout.is_inline;
}

struct run *execute_tuning(const struct measurement_options *options, double max_unused_fraction,
                           GError **error)
{
    g_autoptr(Run) run = run_new();
    store_machine_metadata(run, RUN_KIND_TUNE, options->arguments);
    run->metadata.uses_default_resize_methods = !options->axes.values[AXIS_RESIZE_METHOD];
    g_autoptr(CaseList) policy_cases =
        search_policies(&options->axes, max_unused_fraction, &run->metadata, error);
    if (!policy_cases)
        return nullptr;
    g_autoptr(CaseList) inline_cases =
        select_inline_cases(&options->axes, policy_cases, &run->metadata.tuning, error);
    if (!inline_cases)
        return nullptr;
    if (!case_list_build_modules(policy_cases, error) ||
        !case_list_build_modules(inline_cases, error))
        return nullptr;
    g_autoptr(Workers) workers = workers_new(options->timeout_seconds, error);
    if (!workers)
        return nullptr;

    struct measurement_plan plan = options->plan;
    plan.is_warm_only = true;
    plan.needs_counters_probe = has_inline_layout;
    if (plan.budget.seconds == 0)
        plan.budget.seconds = DEFAULT_BUDGET_SECONDS;
    if (!measure_cases(run, policy_cases, workers, &plan, error) ||
        !measure_cases(run, inline_cases, workers, &plan, error))
        return nullptr;
    return g_steal_pointer(&run);
}
