#include "driver/gate/check.h"

#include "driver/build/base_commit.h"
#include "driver/build/prepare.h"
#include "driver/cases/suite.h"
#include "driver/gate/baseline.h"
#include "driver/gate/gate.h"
#include "driver/runner/case_metadata.h"
#include "driver/runner/machine.h"

#include <string.h>

static bool has_only_container_axis(struct axes axes)
{
    axes.values[AXIS_CONTAINER] = nullptr;
    return axes_are_empty(&axes);
}

/*
 * Returns the suite to use without --suite, or NULL if `axes` alone define the cases. Returns
 * "container" for an adapter, even if --elem-size or --malloc is set.
 */
static const char *get_default_suite(struct axes axes)
{
    if (axes_are_empty(&axes))
        return "gate";
    axes.values[AXIS_ELEM_SIZE] = nullptr;
    axes.values[AXIS_ALLOCATOR] = nullptr;
    return axes_have_adapter(&axes) && has_only_container_axis(axes) ? "container" : nullptr;
}

/*
 * Returns a new list of the cases of `suite`, the value of --suite. If `suite` is NULL,
 * get_default_suite() selects the suite.
 */
static struct case_list *expand_gate_cases(const char *suite, const struct axes *axes,
                                           GError **error)
{
    return suite_expand(suite ? suite : get_default_suite(*axes), axes, error);
}

/*
 * Returns whether `options->axes` selects a subset of the suite that `baseline` was written for.
 * `baseline` is assumed to be for that suite if it has more than half of the suite's cases. In a
 * partial check, the unselected cases of `baseline` are not reported as removed.
 */
static bool is_partial_check(const struct measurement_options *options, const struct run *baseline)
{
    struct axes unfiltered_axes = {};
    if (axes_have_adapter(&options->axes))
        unfiltered_axes.values[AXIS_CONTAINER] = options->axes.values[AXIS_CONTAINER];
    if (memcmp(&unfiltered_axes, &options->axes, sizeof unfiltered_axes) == 0)
        return false;

    g_autoptr(CaseList) list = expand_gate_cases(options->suite, &unfiltered_axes, nullptr);
    if (!list)
        return false;
    size_t common_count = 0;
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct case_key key = gate_get_case_key(list->cases->pdata[i]);
        if (run_find_result(baseline, &key))
            common_count++;
    }
    return 2 * common_count > list->cases->len;
}

static bool key_has_name(const struct case_key *key, const char *name)
{
    g_autofree char *key_name = case_key_format(key);
    return strcmp(key_name, name) == 0;
}

static bool case_has_name(const struct bench_case *bench_case, const void *name)
{
    const struct case_key key = gate_get_case_key(bench_case);
    return key_has_name(&key, name);
}

static bool contains_case(const struct case_list *list, const char *name)
{
    for (size_t i = 0; i < list->cases->len; i++) {
        if (case_has_name(list->cases->pdata[i], name))
            return true;
    }
    return false;
}

static bool set_unknown_case_error(const char *option, const char *name, GError **error)
{
    return FAIL(error, EXIT_USAGE, "%s: the gate has no case '%s'; copy a name from its report",
                option, name);
}

static bool validate_slower_cases(const struct case_list *list, char **names, GError **error)
{
    for (char **name = names; name && *name; name++) {
        if (!contains_case(list, *name))
            return set_unknown_case_error("--slower", *name, error);
    }
    return true;
}

/*
 * Removes all cases from `list` except the case named `name`. If only `baseline` has that case,
 * adds an empty result to `run`, so that the case is reported as removed. Fails if neither has it.
 */
static bool filter_cases_by_name(struct case_list *list, const char *name,
                                 const struct run *baseline, struct run *run, GError **error)
{
    case_list_filter(list, case_has_name, name);
    if (list->cases->len > 0)
        return true;
    for (size_t i = 0; baseline && i < baseline->results->len; i++) {
        const struct case_result *result = baseline->results->pdata[i];
        if (key_has_name(&result->key, name)) {
            run_ensure_result(run, &result->key);
            return true;
        }
    }
    return set_unknown_case_error("--only", name, error);
}

static bool compile_base_adapters(struct case_list *list, const struct check_options *check,
                                  struct run *run, GError **error)
{
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        if (!bench_case->subject->adapter_path)
            return FAIL(error, EXIT_USAGE,
                        "--base-ref compares adapters with an earlier commit, and %s is not an "
                        "adapter; leave it out",
                        bench_case->subject->name);
    }
    return base_commit_compile(list, check->base_ref, check->shared_paths, &run->metadata.gate,
                               error);
}

/*
 * Returns a new list of the cases to measure, with their head and base modules, or NULL with
 * `error` set.
 */
static struct case_list *prepare_gate_cases(const struct measurement_options *options,
                                            const struct check_options *check,
                                            const struct run *baseline, struct run *run,
                                            GError **error)
{
    g_autoptr(CaseList) list = expand_gate_cases(options->suite, &options->axes, error);
    if (!list || !case_list_prepare_for_timing(list, &options->axes, error))
        return nullptr;
    if (!validate_slower_cases(list, check->slower_cases, error))
        return nullptr;
    if (check->only_case && !filter_cases_by_name(list, check->only_case, baseline, run, error))
        return nullptr;
    if (check->is_base_compiled && !compile_base_adapters(list, check, run, error))
        return nullptr;
    return g_steal_pointer(&list);
}

/*
 * Stores in `run` the labels of the compiled policies of `list`, and the unrecorded ops of `list`.
 * The report lists them as not covered by the check.
 */
static void store_coverage_metadata(struct run *run, const struct case_list *list,
                                    const struct measurement_options *options)
{
    /*
     * The default suite selects its workloads to cover the ops, not to model a runtime, so its
     * unrecorded ops are not stored.
     */
    const bool is_default_suite = !options->suite && axes_are_empty(&options->axes);
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        /* An expr: or file: policy runs in libgrow's array, so the user's container is untested. */
        if (bench_case->policy_spec->is_compiled)
            string_set_add_member(run->metadata.gate.formula_labels,
                                  bench_case->policy_spec->label);
        if (!is_default_suite)
            store_unrecorded_ops(run, bench_case);
    }
}

/*
 * Reads `check->baseline_path` into `*baseline`, and `check->base_baseline_path` into
 * `*base_baseline`. Leaves an output unchanged if `check` does not require its file.
 */
static bool read_baselines(const struct check_options *check, struct run **baseline,
                           struct run **base_baseline, GError **error)
{
    if (check->is_accepting || check->is_base_compiled)
        return true;
    if (!check->has_layer[LAYER_COUNTERS] && !check->base_baseline_path)
        return true;
    *baseline = baseline_read(check->baseline_path, check->is_run_by_make, error);
    if (!*baseline)
        return false;
    if (!check->base_baseline_path)
        return true;
    *base_baseline = baseline_read(check->base_baseline_path, check->is_run_by_make, error);
    return *base_baseline != nullptr;
}

struct run *execute_check(const struct measurement_options *options,
                          const struct check_options *check, GError **error)
{
    g_autoptr(Run) baseline = nullptr;
    g_autoptr(Run) base_baseline = nullptr;
    if (!read_baselines(check, &baseline, &base_baseline, error)) {
        if (axes_have_adapter(&options->axes))
            g_prefix_error(error, "with no --base-ref REF, an adapter needs a baseline: ");
        return nullptr;
    }
    g_autoptr(Run) run = run_new();
    g_autoptr(CaseList) list = prepare_gate_cases(options, check, baseline, run, error);
    if (!list)
        return nullptr;
    g_autoptr(Workers) workers = workers_new(options->timeout_seconds, error);
    if (!workers)
        return nullptr;
    store_machine_metadata(run, RUN_KIND_CHECK, options->arguments);
    store_coverage_metadata(run, list, options);

    struct gate_config config = {.base_directory = check->base_directory, .baseline = baseline};
    memcpy(config.has_layer, check->has_layer, sizeof config.has_layer);
    if (!gate_measure_cases(run, list, workers, &config, error))
        return nullptr;

    if (baseline && check->has_layer[LAYER_COUNTERS]) {
        const bool is_complete_check = !check->only_case && !is_partial_check(options, baseline);
        baseline_merge_counters(run, baseline, is_complete_check);
    }
    if (base_baseline)
        baseline_mark_accepted_slowdowns(run, base_baseline, baseline);
    return g_steal_pointer(&run);
}
