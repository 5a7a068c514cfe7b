#include "analysis/exit_status.h"

#include "analysis/gate.h"
#include "analysis/tuning.h"

static bool has_failed_case(const struct run *run)
{
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        if (result->failure_reason)
            return true;
    }
    return false;
}

/* Returns whether any case of `run` has metric `id` on both sides. */
static bool has_paired_metric(const struct run *run, enum metric_id id)
{
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        if (case_result_find_side_metric(result, SIDE_HEAD, id) &&
            case_result_find_side_metric(result, SIDE_BASE, id))
            return true;
    }
    return false;
}

static enum exit_status evaluate_gate_exit_status(const struct run *run)
{
    g_auto(GateResult) gate = evaluate_gate(run);
    return gate.status;
}

static bool has_tuning_frontier(const struct run *run)
{
    g_auto(TuningRecommendation) recommendation = recommend_tuned_policies(run);
    return recommendation.has_frontier;
}

enum exit_status evaluate_exit_status(const struct run *run)
{
    bool is_measured = !has_failed_case(run);
    switch (run->metadata.kind) {
    case RUN_KIND_CHECK:
        return evaluate_gate_exit_status(run);
    case RUN_KIND_COMPARE:
        is_measured &= has_paired_metric(run, METRIC_REALLOCS) ||
                       has_paired_metric(run, METRIC_ALLOCATOR_CALLS);
        break;
    case RUN_KIND_TUNE:
        is_measured &= has_tuning_frontier(run);
        break;
    case RUN_KIND_RECORD:
        is_measured = !*run->profile.failure && !run->profile.has_unprofiled_program;
        break;
    case RUN_KIND_RUN:
        break;
    }
    return is_measured ? EXIT_OK : EXIT_UNMEASURED;
}
