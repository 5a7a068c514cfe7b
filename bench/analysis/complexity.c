#include "analysis/complexity.h"

#include <math.h>

/* The minimum n for an exponent fit. At a smaller n, fixed costs bias the exponent. */
constexpr size_t MIN_FIT_SIZE = 1000;

/* The minimum ratio of the largest to the smallest size in a fit of times. */
constexpr double MIN_FIT_SPAN = 4;

/* An exponent of smaller magnitude is rounded to 0, so that it is not printed as -0.00. */
constexpr double MIN_EXPONENT_MAGNITUDE = 0.005;

/* The exclusive upper limit of the time exponent for each complexity. */
static const double exponent_limits[COMPLEXITY_UNKNOWN] = {[COMPLEXITY_DECREASING] = -0.25,
                                                           [COMPLEXITY_CONSTANT] = 0.25,
                                                           [COMPLEXITY_SUBLINEAR] = 0.75,
                                                           [COMPLEXITY_LINEAR] = 1.35,
                                                           [COMPLEXITY_SUPERLINEAR] = INFINITY};

/* The minimum length of a growth sequence whose complexity can be classified. */
constexpr size_t MIN_STEP_COUNT = 5;

/* The target ratio of the sizes of the two growth steps to which the copy exponent is fitted. */
constexpr size_t COPY_FIT_SPAN = 8;

/*
 * With a growth factor near 1, the copies per append have not converged at the last stored step. An
 * exponent between MAX_CONSTANT_COPY_EXPONENT and MIN_LINEAR_COPY_EXPONENT is therefore
 * COMPLEXITY_UNKNOWN.
 */
constexpr double MAX_CONSTANT_COPY_EXPONENT = 0.15;
constexpr double MIN_LINEAR_COPY_EXPONENT = 0.9;

void complexity_summary_init(struct complexity_summary *summary)
{
    *summary = (struct complexity_summary){};
    for (size_t i = 0; i < G_N_ELEMENTS(summary->classes); i++)
        summary->classes[i].series = g_ptr_array_new();
}

void complexity_summary_clear(struct complexity_summary *summary)
{
    for (size_t i = 0; i < G_N_ELEMENTS(summary->classes); i++)
        g_ptr_array_unref(summary->classes[i].series);
}

void complexity_summary_add_series(struct complexity_summary *summary, enum complexity complexity,
                                   const struct series *series, double value)
{
    if (complexity == COMPLEXITY_UNKNOWN || !isfinite(value))
        return;
    g_ptr_array_add(summary->classes[complexity].series, (void *)series);
    value_range_add_value(&summary->classes[complexity].range, value, series);
    summary->series_count++;
}

double fit_power_law_exponent(const double *x, const double *y, size_t count)
{
    constexpr double MIN_VARIANCE = 1e-12; /* Equal x values leave only rounding error. */
    double mean_log_x = 0, covariance = 0, variance = 0;
    for (size_t i = 0; i < count; i++)
        mean_log_x += log(x[i]) / (double)count;
    for (size_t i = 0; i < count; i++) {
        const double deviation = log(x[i]) - mean_log_x;
        covariance += deviation * log(y[i]);
        variance += deviation * deviation;
    }
    return variance > MIN_VARIANCE ? covariance / variance : NAN;
}

/*
 * Returns the exponent fitted to the times of `series` at sizes of at least `min_n`, or NaN if
 * those sizes span a factor below MIN_FIT_SPAN.
 */
static double fit_time_exponent_from_min_size(const struct series *series, size_t min_n)
{
    g_autofree double *sizes = g_new(double, series->results->len);
    g_autofree double *times = g_new(double, series->results->len);
    size_t count = 0;
    for (size_t i = 0; i < series->results->len; i++) {
        const struct case_result *result = series_get_result(series, i);
        const double time = get_metric_median(result, METRIC_NS_PER_OP);
        if (time > 0 && result->key.n >= min_n && result->key.n != NO_SIZE) {
            sizes[count] = (double)result->key.n;
            times[count] = time;
            count++;
        }
    }
    if (!count || sizes[count - 1] < MIN_FIT_SPAN * sizes[0])
        return NAN;
    return fit_power_law_exponent(sizes, times, count);
}

double fit_time_exponent(const struct series *series)
{
    double exponent = fit_time_exponent_from_min_size(series, MIN_FIT_SIZE);
    if (isnan(exponent))
        exponent = fit_time_exponent_from_min_size(series, 1);
    return fabs(exponent) < MIN_EXPONENT_MAGNITUDE ? 0 : exponent;
}

enum complexity classify_time_exponent(double exponent)
{
    if (!isfinite(exponent))
        return COMPLEXITY_UNKNOWN;
    enum complexity complexity = COMPLEXITY_DECREASING;
    while (exponent >= exponent_limits[complexity])
        complexity++;
    return complexity;
}

enum complexity classify_mean_exponent(const GPtrArray *series_list)
{
    double exponent_sum = 0;
    size_t fit_count = 0;
    for (size_t i = 0; i < series_list->len; i++) {
        const double exponent = fit_time_exponent(series_list->pdata[i]);
        if (isfinite(exponent)) {
            exponent_sum += exponent;
            fit_count++;
        }
    }
    return fit_count ? classify_time_exponent(exponent_sum / (double)fit_count)
                     : COMPLEXITY_UNKNOWN;
}

struct complexity_summary summarize_time_complexity(const struct series_group *group)
{
    struct complexity_summary summary;
    complexity_summary_init(&summary);
    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *series = group->series->pdata[i];
        if (!series->is_primary_config)
            continue;
        const double exponent = fit_time_exponent(series);
        complexity_summary_add_series(&summary, classify_time_exponent(exponent), series, exponent);
    }
    return summary;
}

/* Returns the number of elements copied per append just after step `step_index` of `sequence`. */
static double compute_copies_per_append(struct growth_sequence sequence, size_t step_index)
{
    double copied_count = 0;
    for (size_t i = 0; i <= step_index; i++)
        copied_count += (double)sequence.steps[i].size - 1;
    return copied_count / (double)sequence.steps[step_index].size;
}

enum complexity classify_append_complexity(struct growth_sequence sequence)
{
    if (sequence.step_count < MIN_STEP_COUNT)
        return COMPLEXITY_UNKNOWN;
    const size_t last_index = sequence.step_count - 1, last_size = sequence.steps[last_index].size;
    if (last_size < MIN_FIT_SIZE)
        return COMPLEXITY_UNKNOWN;

    /* Step 0 is excluded: its copy count is 0, whose logarithm is undefined. */
    size_t first_index = last_index;
    while (first_index > 1 && sequence.steps[first_index].size > last_size / COPY_FIT_SPAN)
        first_index--;
    const double sizes[] = {(double)sequence.steps[first_index].size, (double)last_size};
    const double copies[] = {compute_copies_per_append(sequence, first_index),
                             compute_copies_per_append(sequence, last_index)};
    const double exponent = fit_power_law_exponent(sizes, copies, G_N_ELEMENTS(sizes));
    if (exponent < MAX_CONSTANT_COPY_EXPONENT)
        return COMPLEXITY_CONSTANT;
    return exponent > MIN_LINEAR_COPY_EXPONENT ? COMPLEXITY_LINEAR : COMPLEXITY_UNKNOWN;
}
