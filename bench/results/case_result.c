#include "results/case_result.h"

#include <string.h>

static void clear_metric_samples(void *element)
{
    struct metric_samples *metric = element;
    g_array_unref(metric->samples);
}

struct case_result *case_result_new(const struct case_key *key)
{
    struct case_result *result = g_new0(struct case_result, 1);
    result->key = *key;
    result->metrics = g_array_new(false, false, sizeof(struct metric_samples));
    g_array_set_clear_func(result->metrics, clear_metric_samples);
    return result;
}

void case_result_free(struct case_result *result)
{
    g_array_unref(result->metrics);
    g_free(result->skip_reason);
    g_free(result->failure_reason);
    g_free(result->incomplete_reason);
    g_free(result);
}

const struct metric_samples *case_result_find_side_metric(const struct case_result *result,
                                                          enum side side, enum metric_id id)
{
    if (!result)
        return nullptr;
    /*
     * Searches backwards, since consecutive rows of measurements.csv usually have the same metric.
     */
    for (size_t i = result->metrics->len; i--;) {
        const struct metric_samples *metric =
            &g_array_index(result->metrics, struct metric_samples, i);
        if (metric->id == id && metric->side == side)
            return metric;
    }
    return nullptr;
}

struct metric_samples *case_result_ensure_metric(struct case_result *result, enum side side,
                                                 enum metric_id id, enum sample_source source)
{
    const struct metric_samples *existing = case_result_find_side_metric(result, side, id);
    if (existing)
        return (struct metric_samples *)existing;
    const struct metric_samples metric = {.id = id,
                                          .side = side,
                                          .source = source,
                                          .samples =
                                              g_array_new(false, false, sizeof(struct sample))};
    g_array_append_val(result->metrics, metric);
    return &g_array_index(result->metrics, struct metric_samples, result->metrics->len - 1);
}

static void append_metric_sample(struct metric_samples *metric, double value)
{
    const struct sample sample = {.index = metric->samples->len, .value = value};
    g_array_append_val(metric->samples, sample);
}

void case_result_add_sample(struct case_result *result, enum side side, enum metric_id id,
                            double value)
{
    const enum sample_source source =
        metric_descriptors[id].source == SOURCE_WARM ? SAMPLE_SOURCE_WARM : SAMPLE_SOURCE_COLD;
    append_metric_sample(case_result_ensure_metric(result, side, id, source), value);
}

void case_result_set_counter(struct case_result *result, enum side side, enum metric_id id,
                             enum sample_source source, u128 value)
{
    struct metric_samples *metric = case_result_ensure_metric(result, side, id, source);
    metric->is_exact = true;
    metric->exact_value = value;
    g_array_set_size(metric->samples, 0);
    append_metric_sample(metric, (double)value);
}

void case_result_mark_failed(struct case_result *result, const char *reason)
{
    for (guint i = result->metrics->len; i--;) {
        const struct metric_samples *metric =
            &g_array_index(result->metrics, struct metric_samples, i);
        const bool is_reliable =
            metric->source == SAMPLE_SOURCE_MODEL || (metric->is_exact && result->is_base_error);
        if (!is_reliable)
            g_array_remove_index(result->metrics, i);
    }
    if (!result->failure_reason)
        result->failure_reason = g_strdup(reason);
}

void case_result_mark_skipped(struct case_result *result, const char *reason)
{
    if (!result->skip_reason)
        result->skip_reason = g_strdup(reason);
}

void case_result_mark_incomplete(struct case_result *result, const char *reason)
{
    char *previous = result->incomplete_reason;
    if (!previous) {
        result->incomplete_reason = g_strdup(reason);
    } else if (!strstr(previous, reason)) {
        result->incomplete_reason = g_strconcat(previous, "; ", reason, nullptr);
        g_free(previous);
    }
}
