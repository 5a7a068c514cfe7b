#include "driver/runner/comparison.h"

#include "analysis/paired_test.h"
#include "driver/build/prepare.h"
#include "driver/cases/suite.h"
#include "driver/runner/case_metadata.h"
#include "driver/runner/machine.h"
#include "driver/runner/pairing.h"
#include "util/clock.h"
#include "util/names.h"

#include <math.h>
#include <string.h>

constexpr size_t PAIRS_PER_BLOCK = 10;
constexpr double DEADLINE_SECONDS_PER_ALLOCATOR = 18;
constexpr double DEFAULT_BUDGET_SECONDS = 5;
constexpr double EXPLICIT_CASE_BUDGET_SECONDS = 60; /* The default if -n or --workload is set. */

/*
 * The maximum relative difference between the realloc counts of A and of a profiled call site at
 * which base_matches_profile() returns true.
 */
constexpr double PROFILE_REALLOC_TOLERANCE = 0.02;

/* The indexes of the operands A and B, as in struct comparison_metadata. */
enum operand_index { OPERAND_A, OPERAND_B, OPERAND_COUNT };

/*
 * Resolves `specs` into `subjects`, and returns a new list of the cases of both subjects, or NULL
 * with `error` set.
 */
static struct case_list *expand_operand_cases(const struct axes *overrides,
                                              const char *const specs[OPERAND_COUNT],
                                              const struct subject *subjects[OPERAND_COUNT],
                                              GError **error)
{
    const char *policies[OPERAND_COUNT + 1] = {}, *containers[OPERAND_COUNT + 1] = {};
    size_t policy_count = 0, container_count = 0;
    for (size_t i = 0; i < OPERAND_COUNT; i++) {
        subjects[i] = subject_open_spec(specs[i], true, error);
        if (!subjects[i])
            return nullptr;
        if (subject_is_container(subjects[i])) {
            const char *prefix_end = strchr(specs[i], ':'); /* The "peer:" prefix is optional. */
            containers[container_count++] = prefix_end ? prefix_end + 1 : specs[i];
        } else {
            policies[policy_count++] = specs[i];
        }
    }
    struct axes axes = *overrides;
    axes.values[AXIS_POLICY] = (char **)policies;
    axes.values[AXIS_CONTAINER] = (char **)containers;
    return suite_expand_with_reduced_sizes("compare", &axes, error);
}

/*
 * Sets `layouts` to the interned layout names of A and B if `subjects` are the same policy and
 * AXIS_LAYOUT of `axes` has exactly two values, which differ. Otherwise leaves `layouts` unchanged.
 */
static void select_operand_layouts(const struct axes *axes,
                                   const struct subject *const subjects[OPERAND_COUNT],
                                   const char *layouts[OPERAND_COUNT])
{
    if (subjects[OPERAND_A] != subjects[OPERAND_B] || subject_is_container(subjects[OPERAND_A]))
        return;
    g_auto(GStrv) values = axes_split_values(axes, AXIS_LAYOUT);
    struct layout base, head;
    if (g_strv_length(values) == OPERAND_COUNT && layout_parse(values[OPERAND_A], &base, nullptr) &&
        layout_parse(values[OPERAND_B], &head, nullptr) && base.name != head.name) {
        layouts[OPERAND_A] = base.name;
        layouts[OPERAND_B] = head.name;
    }
}

/* Returns whether `bench_case` has `subject` and `layout`. A NULL `layout` matches any layout. */
static bool case_matches_operand(const struct bench_case *bench_case, const struct subject *subject,
                                 const char *layout)
{
    return bench_case->subject == subject && (!layout || bench_case->layout.name == layout);
}

/*
 * Returns a new array of struct case_pair that pairs the i-th case of A with the i-th case of B.
 * Returns NULL and sets `error` if their numbers of cases differ.
 */
static GArray *build_case_pairs(const struct case_list *list,
                                const struct subject *const subjects[OPERAND_COUNT],
                                const char *const layouts[OPERAND_COUNT], GError **error)
{
    g_autoptr(GArray) pairs = g_array_new(false, true, sizeof(struct case_pair));
    g_array_set_size(pairs, list->cases->len);
    guint base_count = 0, head_count = 0;
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        if (case_matches_operand(bench_case, subjects[OPERAND_A], layouts[OPERAND_A]))
            g_array_index(pairs, struct case_pair, base_count++).base = bench_case;
        if (case_matches_operand(bench_case, subjects[OPERAND_B], layouts[OPERAND_B]))
            g_array_index(pairs, struct case_pair, head_count++).head = bench_case;
    }
    if (base_count == head_count)
        return g_array_set_size(g_steal_pointer(&pairs), head_count);
    if (subject_is_container(subjects[OPERAND_A]) || subject_is_container(subjects[OPERAND_B]))
        return FAIL_NULL(error, EXIT_USAGE,
                         "a container has a fixed layout and resize method; give --layout and "
                         "--move one value each");
    return FAIL_NULL(error, EXIT_USAGE,
                     "--move: 'own' duplicates another value for only one of the policies; name "
                     "the resize methods instead");
}

static void store_comparison_metadata(struct run *run,
                                      const struct subject *const subjects[OPERAND_COUNT],
                                      const char *const layouts[OPERAND_COUNT])
{
    struct comparison_metadata *comparison = &run->metadata.comparison;
    for (size_t i = 0; i < OPERAND_COUNT; i++) {
        const char *name = subjects[i]->name;
        comparison->subjects[i] = subject_get_id(subjects[i]);
        comparison->layouts[i] = layouts[i];
        comparison->is_name_ambiguous[i] =
            name_find_index(name, builtin_container_names) >= 0 && grow_policy_find(name);
    }
}

/* Returns a new string with the reason not to time `pair`, or NULL. */
static char *find_pair_skip_reason(const struct run *run, const struct case_pair *pair,
                                   const struct budget *budget)
{
    g_autofree char *base_reason = budget_find_skip_reason(budget, pair->base, 0);
    if (base_reason)
        return g_strdup_printf("under A, %s: %s", run_get_side_label(run, SIDE_BASE), base_reason);
    const double estimated_seconds =
        MIN_BLOCK_COUNT * PAIRS_PER_BLOCK * estimate_pair_seconds(pair);
    char *head_reason = budget_find_skip_reason(budget, pair->head, estimated_seconds);
    if (head_reason)
        return head_reason;
    if (pair->head->simulation->counters[METRIC_OPS] == 0)
        return g_strdup("the workload has no ops to time");
    return nullptr;
}

/*
 * Runs PROBE_COUNTERS for both sides of `pair` if either is a container, whose counters and heap
 * usage the model cannot compute. Both sides are probed so that their metrics are comparable.
 */
static bool run_counter_probes(struct workers *workers, const struct case_pair *pair,
                               GError **error)
{
    if (!case_is_container(pair->base) && !case_is_container(pair->head))
        return true;
    const struct probe_request head_request = {.bench_case = pair->head,
                                               .kind = PROBE_COUNTERS,
                                               .result = pair->result,
                                               .side = SIDE_HEAD};
    const struct probe_request base_request = {.bench_case = pair->base,
                                               .kind = PROBE_COUNTERS,
                                               .result = pair->result,
                                               .side = SIDE_BASE};
    return workers_run_probe(workers, &head_request, error) &&
           workers_run_probe(workers, &base_request, error);
}

/*
 * Returns whether the workload of `pair->base` (A) is a profiled call site's trace, and A has the
 * element size, allocator, layout, resize method and realloc count of that call site. Only then
 * does the comparison predict the effect of changing the program. The test uses the realloc count,
 * because different specs can describe the same policy.
 */
static bool base_matches_profile(const struct case_pair *pair)
{
    const struct bench_case *base = pair->base;
    const struct call_site_metadata *call_site = &base->workload->call_site;
    const double realloc_count = get_side_median(pair->result, SIDE_BASE, METRIC_REALLOCS);
    const bool has_same_realloc_count = fabs(realloc_count - call_site->resize_count) <=
                                        call_site->resize_count * PROFILE_REALLOC_TOLERANCE;
    const bool is_profiled = call_site->program_ms > 0;
    if (!is_profiled || !has_same_realloc_count)
        return false;
    if (base->key.elem_size != base->workload->elem_size || base->allocator != &allocators[0])
        return false;
    if (case_is_container(base))
        return true;
    const enum grow_move profiled_method =
        call_site->resizes_by_copy ? GROW_MOVE_COPY : GROW_MOVE_REALLOC;
    return base->layout.kind == GROW_LAYOUT_FLAT && !base->layout.is_inline &&
           base->resize_method == profiled_method;
}

/* Creates `pair->result`, and stores its counters and any skip reason. Does not measure times. */
static bool create_pair_result(struct run *run, struct workers *workers, struct case_pair *pair,
                               const struct budget *budget, GError **error)
{
    pair->result = run_ensure_result(run, &pair->head->key);
    store_model_results(run, pair->head, pair->result, SIDE_HEAD);
    store_model_results(run, pair->base, pair->result, SIDE_BASE);
    g_autofree char *skip_reason = find_pair_skip_reason(run, pair, budget);
    if (skip_reason)
        case_result_mark_skipped(pair->result, skip_reason);
    if (!run_counter_probes(workers, pair, error))
        return false;
    pair->result->base_matches_profile = base_matches_profile(pair);
    return true;
}

/*
 * Copies the SIDE_BASE metrics of `pair->result` to a result with the key of `pair->base`, so that
 * `run` has one result per case, as the output of `growbench run` does.
 */
static void copy_base_metrics(struct run *run, const struct case_pair *pair)
{
    for (enum metric_id id = 0; id < METRIC_COUNT; id++) {
        const struct metric_samples *metric =
            case_result_find_side_metric(pair->result, SIDE_BASE, id);
        if (!metric)
            continue;
        struct case_result *result = run_ensure_result(run, &pair->base->key);
        if (metric->is_exact) {
            case_result_set_counter(result, SIDE_HEAD, id, metric->source, metric->exact_value);
            continue;
        }
        for (size_t i = 0; i < metric->samples->len; i++)
            case_result_add_sample(result, SIDE_HEAD, id,
                                   g_array_index(metric->samples, struct sample, i).value);
    }
}

static unsigned count_allocators(const struct case_list *list)
{
    unsigned allocator_mask = 0;
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        allocator_mask |= 1U << (bench_case->allocator - allocators);
    }
    return (unsigned)__builtin_popcount(allocator_mask);
}

static struct budget get_effective_budget(const struct measurement_options *options)
{
    struct budget budget = options->plan.budget;
    if (budget.seconds == 0)
        budget.seconds = axes_have_size_or_workload(&options->axes) ? EXPLICIT_CASE_BUDGET_SECONDS
                                                                    : DEFAULT_BUDGET_SECONDS;
    return budget;
}

struct run *execute_comparison(const struct measurement_options *options, const char *base_spec,
                               const char *head_spec, GError **error)
{
    const double start_seconds = get_monotonic_seconds();
    const char *const specs[OPERAND_COUNT] = {base_spec, head_spec};
    const struct subject *subjects[OPERAND_COUNT];
    g_autoptr(CaseList) list = expand_operand_cases(&options->axes, specs, subjects, error);
    if (!list || !case_list_prepare_for_timing(list, &options->axes, error))
        return nullptr;
    const char *layouts[OPERAND_COUNT] = {};
    select_operand_layouts(&options->axes, subjects, layouts);
    g_autoptr(GArray) pairs = build_case_pairs(list, subjects, layouts, error);
    if (!pairs)
        return nullptr;
    g_autoptr(Workers) workers = workers_new(options->timeout_seconds, error);
    if (!workers)
        return nullptr;
    workers->base_label = "A";

    g_autoptr(Run) run = run_new();
    store_machine_metadata(run, RUN_KIND_COMPARE, options->arguments);
    store_comparison_metadata(run, subjects, layouts);
    run->metadata.uses_default_resize_methods = !options->axes.values[AXIS_RESIZE_METHOD];
    const struct budget budget = get_effective_budget(options);
    for (size_t i = 0; i < pairs->len; i++) {
        struct case_pair *pair = &g_array_index(pairs, struct case_pair, i);
        if (!create_pair_result(run, workers, pair, &budget, error))
            return nullptr;
    }

    const struct pairing_options pairing_options = {
        .design = run_init_pair_design(run, PAIRS_PER_BLOCK),
        .is_two_sided = true,
        .deadline_seconds = start_seconds + DEADLINE_SECONDS_PER_ALLOCATOR * count_allocators(list),
    };
    if (!measure_pairs(workers, pairs, &pairing_options, error))
        return nullptr;
    if (subjects[OPERAND_A] != subjects[OPERAND_B]) {
        for (size_t i = 0; i < pairs->len; i++)
            copy_base_metrics(run, &g_array_index(pairs, struct case_pair, i));
    }
    return g_steal_pointer(&run);
}
