#include "driver/runner/benchmark.h"

#include "driver/build/prepare.h"
#include "driver/cases/suite.h"
#include "driver/runner/case_metadata.h"
#include "driver/runner/focus.h"
#include "driver/runner/machine.h"

constexpr double DEFAULT_BUDGET_SECONDS = 20;

static bool select_focus_subject(struct run *run, const struct case_list *list,
                                 const char *focus_name, GError **error)
{
    if (!focus_name) {
        const struct subject *focus = find_default_focus_subject(list);
        if (focus)
            run->metadata.focus = subject_get_id(focus);
        return true;
    }
    /* set_focus_subject_by_name() looks up the subjects of the run's results, and their labels. */
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        run_ensure_result(run, &bench_case->key);
        store_case_metadata(run, bench_case);
    }
    return set_focus_subject_by_name(run, focus_name, error);
}

struct run *execute_benchmark(const struct measurement_options *options, const char *focus_name,
                              GError **error)
{
    const bool uses_default_suite = !options->suite && axes_are_empty(&options->axes);
    g_autoptr(CaseList) list =
        suite_expand(uses_default_suite ? "default" : options->suite, &options->axes, error);
    if (!list || !case_list_prepare_for_timing(list, &options->axes, error))
        return nullptr;
    g_autoptr(Workers) workers = workers_new(options->timeout_seconds, error);
    if (!workers)
        return nullptr;

    g_autoptr(Run) run = run_new();
    store_machine_metadata(run, RUN_KIND_RUN, options->arguments);
    run->metadata.is_brief = list->is_brief;
    if (!select_focus_subject(run, list, focus_name, error))
        return nullptr;

    struct measurement_plan plan = options->plan;
    if (plan.budget.seconds == 0)
        plan.budget.seconds =
            list->budget_seconds > 0 ? list->budget_seconds : DEFAULT_BUDGET_SECONDS;
    return measure_cases(run, list, workers, &plan, error) ? g_steal_pointer(&run) : nullptr;
}
