#include "driver/cases/budget.h"

#include "model/cost.h"
#include "util/number.h"

/* The fixed time of a warm process, excluding the array lifetimes. */
constexpr double WARM_PROCESS_SECONDS = 0.01;
constexpr double LIFETIMES_PER_WARM_SAMPLE = 3;
/* The estimated size of one array object plus its malloc header. */
constexpr double ARRAY_OVERHEAD_BYTES = 128;

static double count_simulated_arrays(const struct simulation *simulation)
{
    return (double)simulation->previous_array_count + (double)simulation->current_array_count;
}

double case_estimate_lifetime_seconds(const struct bench_case *bench_case)
{
    const struct simulation *simulation = bench_case->simulation;
    const struct cost_parameters parameters = {
        .elem_size = bench_case->key.elem_size,
        .is_container = case_is_container(bench_case),
        .resizes_by_copy = bench_case->resize_method == GROW_MOVE_COPY,
    };
    return 1e-9 * cost_estimate_lifetime_ns(parameters, &simulation->setup_totals,
                                            &simulation->model.totals,
                                            count_simulated_arrays(simulation));
}

double case_estimate_warm_sample_seconds(const struct bench_case *bench_case)
{
    return WARM_PROCESS_SECONDS +
           LIFETIMES_PER_WARM_SAMPLE * case_estimate_lifetime_seconds(bench_case);
}

static double estimate_memory_bytes(const struct bench_case *bench_case)
{
    const struct simulation *simulation = bench_case->simulation;
    const double peak_element_count = (double)MAX(simulation->setup_totals.peak_copy_capacity,
                                                  simulation->model.totals.peak_copy_capacity);
    return peak_element_count * (double)bench_case->key.elem_size +
           (double)simulation->step_count * sizeof(struct grow_step) +
           count_simulated_arrays(simulation) * ARRAY_OVERHEAD_BYTES;
}

char *budget_find_skip_reason(const struct budget *budget, const struct bench_case *bench_case,
                              double estimated_seconds)
{
    if (bench_case->simulation->error)
        return g_strdup(bench_case->simulation->error->message);
    const double estimated_bytes = estimate_memory_bytes(bench_case);
    if (estimated_bytes > (double)budget->bytes)
        return g_strdup_printf("over the memory budget: needs about %s, and %s is %s",
                               format_bytes(estimated_bytes).text,
                               budget->is_fixed ? "the limit" : "--memory",
                               format_bytes((double)budget->bytes).text);
    if (estimated_seconds > budget->seconds)
        return g_strdup_printf("over the time budget: needs about %s s, and %s is %g s",
                               format_real(estimated_seconds).text,
                               budget->is_fixed ? "the limit" : "--budget", budget->seconds);
    return nullptr;
}
