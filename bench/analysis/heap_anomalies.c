#include "analysis/heap_anomalies.h"

#include "analysis/statistics.h"

/*
 * Adds an anomaly of `kind` for `result` to `anomalies`, unless `anomalies` already has one of
 * `kind` for the same subject.
 */
static void add_unique_anomaly(GArray *anomalies, enum heap_anomaly_kind kind,
                               const struct case_result *result)
{
    for (size_t i = 0; i < anomalies->len; i++) {
        const struct heap_anomaly *existing = &g_array_index(anomalies, struct heap_anomaly, i);
        if (existing->kind == kind && existing->result->key.subject == result->key.subject)
            return;
    }
    const struct heap_anomaly anomaly = {.kind = kind, .result = result};
    g_array_append_val(anomalies, anomaly);
}

GArray *find_heap_anomalies(const struct run *run)
{
    GArray *anomalies = g_array_new(false, false, sizeof(struct heap_anomaly));
    for (size_t i = run->results->len; i--;) {
        const struct case_result *result = run->results->pdata[i];
        const struct subject_id subject = case_key_get_subject(&result->key);
        if (!subject.is_container || !metadata_get_subject(&run->metadata, subject)->build_flags)
            continue;
        if (get_metric_median(result, METRIC_KEPT_BYTES) > 0)
            add_unique_anomaly(anomalies, HEAP_ANOMALY_RETAINED, result);
        if (get_metric_median(result, METRIC_PEAK_BYTES) >
            get_metric_median(result, METRIC_PEAK_HEAP_BYTES))
            add_unique_anomaly(anomalies, HEAP_ANOMALY_UNOBSERVED, result);
    }
    return anomalies;
}
