/* The samples and the status of one case. */
#ifndef RESULTS_CASE_RESULT_H
#define RESULTS_CASE_RESULT_H

#include "protocol/metrics.h"
#include "results/case_key.h"
#include "util/number.h"

/* `check` and `compare` measure a head (B) against a base (A). Other runs have only a head. */
enum side { SIDE_HEAD, SIDE_BASE };

/* In files and in output columns, a metric of the base has this prefix. */
#define METRIC_BASE_PREFIX "base_"

static inline const char *get_side_prefix(enum side side)
{
    return side == SIDE_BASE ? METRIC_BASE_PREFIX : "";
}

/* The `source` column of measurements.csv. */
enum sample_source { SAMPLE_SOURCE_MODEL, SAMPLE_SOURCE_WARM, SAMPLE_SOURCE_COLD };

struct sample {
    size_t index; /* A head sample and a base sample with the same index form a pair. */
    double value;
};

struct metric_samples {
    enum metric_id id;
    enum side side;
    enum sample_source source;
    GArray *samples;  /* Of struct sample. A counter has exactly one sample. */
    bool is_exact;    /* The metric is a counter. */
    u128 exact_value; /* A counter's value, without the rounding of a double. */
};

static inline double get_sample_value(const struct metric_samples *metric, size_t position)
{
    return g_array_index(metric->samples, struct sample, position).value;
}

struct case_result {
    struct case_key key;
    GArray *metrics; /* Of struct metric_samples, in insertion order. */

    char *skip_reason, *failure_reason; /* NULL unless the case was skipped, or failed. */
    char *incomplete_reason; /* Describes which metrics are missing and why; NULL if none are. */
    bool is_base_error;      /* The skip or the failure occurred on the base side. */
    bool lacks_op; /* The case was skipped because the subject does not implement an op. */

    bool has_same_code; /* Both sides run the same machine code, so the gate did not time them. */
    /* True if the baseline's diff from the base commit accepts a slowdown of this case. */
    bool may_be_slower;
    bool base_matches_profile; /* The base reproduces the profiled call site's behavior. */
    /* In a baseline, the number of times that --slower has named the case. */
    size_t accepted_slowdown_count;

    size_t slot_size; /* Bytes per element, from the last counters probe, or 0. Never stored. */
};

struct case_result *case_result_new(const struct case_key *key);
void case_result_free(struct case_result *result);

static inline bool is_result_skipped_or_failed(const struct case_result *result)
{
    return result->skip_reason || result->failure_reason;
}

/* Returns the samples of metric `id` on `side`, or NULL if there are none or `result` is NULL. */
const struct metric_samples *case_result_find_side_metric(const struct case_result *result,
                                                          enum side side, enum metric_id id);

static inline const struct metric_samples *case_result_find_metric(const struct case_result *result,
                                                                   enum metric_id id)
{
    return case_result_find_side_metric(result, SIDE_HEAD, id);
}

/*
 * Returns the entry of `result` for metric `id` on `side`, and adds an empty one with `source` if
 * there is none. The pointer is valid until another entry is added or removed.
 */
struct metric_samples *case_result_ensure_metric(struct case_result *result, enum side side,
                                                 enum metric_id id, enum sample_source source);

/* Appends `value` to the samples of metric `id` on `side`. `id` must not be a counter. */
void case_result_add_sample(struct case_result *result, enum side side, enum metric_id id,
                            double value);

/*
 * Sets counter `id` on `side` of `result` to `value`. `source` is SAMPLE_SOURCE_MODEL for a counter
 * that the model computes, and otherwise SAMPLE_SOURCE_COLD.
 */
void case_result_set_counter(struct case_result *result, enum side side, enum metric_id id,
                             enum sample_source source, u128 value);

/*
 * Sets `result->failure_reason` to a copy of `reason`, unless the field is already set. Removes all
 * metrics whose source is not SAMPLE_SOURCE_MODEL, since those are no longer reliable. If
 * `result->is_base_error` is set, keeps all counters.
 */
void case_result_mark_failed(struct case_result *result, const char *reason);

/* Sets `result->skip_reason` to a copy of `reason`, unless the field is already set. */
void case_result_mark_skipped(struct case_result *result, const char *reason);

/* Appends `reason` to `result->incomplete_reason`, unless the field already contains `reason`. */
void case_result_mark_incomplete(struct case_result *result, const char *reason);

#endif
