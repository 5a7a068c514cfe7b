#include "driver/runner/measure.h"

#include "driver/runner/case_metadata.h"
#include "driver/runner/progress.h"

constexpr double PROCESS_START_SECONDS = 0.003;
/* The overhead per op in PROBE_COUNTERS and PROBE_PAUSE. */
constexpr double INSTRUMENTED_OP_SECONDS = 4e-8;

/*
 * The number of pause probes per case. Each reads the clock once per op, so an application workload
 * or a case with at least LONG_CASE_OP_COUNT ops has only one pause probe.
 */
constexpr size_t PAUSE_PROBE_COUNT = 3;
constexpr grow_u128 LONG_CASE_OP_COUNT = 2000000;

/*
 * Returns the number of probes of `kind` for `bench_case`. One PROBE_COLD collects all
 * `plan->sample_count` cold samples.
 */
static size_t count_probes(const struct bench_case *bench_case, const struct measurement_plan *plan,
                           enum probe_kind kind)
{
    const grow_u128 op_count = bench_case->simulation->counters[METRIC_OPS];
    const bool is_long_case =
        op_count >= LONG_CASE_OP_COUNT || bench_case->workload->kind->application_default_n;
    switch (kind) {
    case PROBE_COUNTERS:
        return !plan->needs_counters_probe || plan->needs_counters_probe(bench_case) ? 1 : 0;
    case PROBE_WARM:
        return op_count > 0 ? plan->sample_count : 0;
    case PROBE_COLD:
        return plan->is_warm_only ? 0 : 1;
    case PROBE_PAUSE:
        if (plan->is_warm_only || op_count == 0)
            return 0;
        return is_long_case ? 1 : PAUSE_PROBE_COUNT;
    default:
        return 0;
    }
}

static double estimate_probe_seconds(const struct bench_case *bench_case,
                                     const struct measurement_plan *plan, enum probe_kind kind)
{
    if (kind == PROBE_WARM)
        return case_estimate_warm_sample_seconds(bench_case);
    const double process_seconds =
        PROCESS_START_SECONDS + case_estimate_lifetime_seconds(bench_case);
    if (kind == PROBE_COLD)
        return process_seconds * (double)plan->sample_count;
    const double op_count = (double)bench_case->simulation->counters[METRIC_OPS];
    return process_seconds + op_count * INSTRUMENTED_OP_SECONDS;
}

static double estimate_case_seconds(const struct bench_case *bench_case,
                                    const struct measurement_plan *plan)
{
    double total_seconds = 0;
    for (enum probe_kind kind = PROBE_COUNTERS; kind <= PROBE_PAUSE; kind++)
        total_seconds += (double)count_probes(bench_case, plan, kind) *
                         estimate_probe_seconds(bench_case, plan, kind);
    return total_seconds;
}

struct probe_scheduler {
    struct run *run;
    struct workers *workers;
    const struct measurement_plan *plan;
    struct progress progress;
};

/*
 * Runs the probes of `kind` round-robin over `cases`, which reports compare with each other, so
 * that a transient slowdown of the machine affects all of them equally.
 */
static bool run_interleaved_probes(struct probe_scheduler *scheduler, const GPtrArray *cases,
                                   enum probe_kind kind, GError **error)
{
    const struct measurement_plan *plan = scheduler->plan;
    const size_t round_count = MAX(PAUSE_PROBE_COUNT, plan->sample_count);
    for (size_t round = 0; round < round_count; round++) {
        for (size_t i = 0; i < cases->len; i++) {
            const struct bench_case *bench_case = cases->pdata[i];
            const struct probe_request request = {
                .bench_case = bench_case,
                .kind = kind,
                .hyperfine_run_count = kind == PROBE_COLD ? plan->sample_count : 0,
                .result = run_find_result(scheduler->run, &bench_case->key),
            };
            if (round >= count_probes(bench_case, plan, kind) || request.result->skip_reason)
                continue;
            if (!workers_run_probe(scheduler->workers, &request, error))
                return false;
            progress_add_cost(&scheduler->progress, estimate_probe_seconds(bench_case, plan, kind));
        }
    }
    return true;
}

static bool run_all_probes(struct probe_scheduler *scheduler, const struct case_list *list,
                           GError **error)
{
    g_autoptr(GPtrArray) groups = case_list_group_by_steps(list);
    for (size_t i = 0; i < groups->len; i++) {
        for (enum probe_kind kind = PROBE_COUNTERS; kind <= PROBE_PAUSE; kind++) {
            if (!run_interleaved_probes(scheduler, groups->pdata[i], kind, error))
                return false;
        }
    }
    return true;
}

bool measure_cases(struct run *run, const struct case_list *list, struct workers *workers,
                   const struct measurement_plan *plan, GError **error)
{
    double total_seconds = 0;
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        struct case_result *result = run_ensure_result(run, &bench_case->key);
        store_model_results(run, bench_case, result, SIDE_HEAD);
        const double seconds = estimate_case_seconds(bench_case, plan);
        g_autofree char *skip_reason = budget_find_skip_reason(&plan->budget, bench_case, seconds);
        if (skip_reason)
            case_result_mark_skipped(result, skip_reason);
        else
            total_seconds += seconds;
    }

    g_autofree char *label = g_strdup_printf("Measuring %u cases", list->cases->len);
    struct probe_scheduler scheduler = {.run = run,
                                        .workers = workers,
                                        .plan = plan,
                                        .progress = progress_start(label, total_seconds)};
    const bool ok = run_all_probes(&scheduler, list, error);
    progress_finish(&scheduler.progress);
    return ok;
}
