/* Constructs runs for the unit tests of bench/analysis. */
#ifndef RUN_BUILDER_H
#define RUN_BUILDER_H

#include "analysis/paired_test.h"
#include "util/intern.h"

#include <math.h>

constexpr int TEST_BLOCK_SIZE = 10;

/* Fails the test unless `actual` is within `tolerance` of `expected`. A NaN always fails. */
#define assert_within(actual, expected, tolerance)                                \
    do {                                                                          \
        const double actual_ = (actual), expected_ = (expected);                  \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                          \
            fail_msg("%s is %.12g, expected %.12g", #actual, actual_, expected_); \
    } while (0)

/* Like assert_within(), with a relative tolerance of 1e-9. */
#define assert_close(actual, expected) assert_within(actual, expected, 1e-9 * fabs(expected_))

/* Returns a new run of `kind` with no results, whose blocks have TEST_BLOCK_SIZE time pairs. */
static inline struct run *create_run(enum run_kind kind)
{
    struct run *run = run_new();
    run->metadata.kind = kind;
    run_init_pair_design(run, TEST_BLOCK_SIZE);
    return run;
}

/*
 * Returns a case key for `policy`, `workload` and `n`, with the flat layout, the realloc resize
 * method, the system allocator and 8-byte elements.
 */
static inline struct case_key make_policy_key(const char *policy, const char *workload, size_t n)
{
    return (struct case_key){.subject = intern_string(policy),
                             .layout = intern_string("flat"),
                             .resize_method = intern_string("realloc"),
                             .allocator = intern_string("system"),
                             .workload = intern_string(workload),
                             .n = n,
                             .elem_size = 8};
}

static inline struct case_key make_container_key(const char *container, const char *workload,
                                                 size_t n)
{
    struct case_key key = make_policy_key(container, workload, n);
    key.layout = intern_string("");
    key.resize_method = intern_string("");
    return key;
}

/*
 * Returns the case result for `key`. Adds the result and its subject's metadata to `run` if absent.
 */
static inline struct case_result *add_case_result(struct run *run, struct case_key key)
{
    struct subject_metadata *subject =
        metadata_ensure_subject(&run->metadata, case_key_get_subject(&key));
    if (!subject->id.is_container && !subject->default_resize_method)
        subject->default_resize_method = intern_string("realloc");
    return run_ensure_result(run, &key);
}

static inline void mark_application_workload(struct run *run, const char *workload)
{
    metadata_ensure_workload(&run->metadata, workload)->application_summary = "";
}

static inline void set_model_counter(struct case_result *result, enum side side, enum metric_id id,
                                     u128 value)
{
    case_result_set_counter(result, side, id, SAMPLE_SOURCE_MODEL, value);
}

/*
 * Adds `block_count` * TEST_BLOCK_SIZE pairs of the warm times `base_ns` and `head_ns` to `result`.
 */
static inline void add_time_pairs(struct case_result *result, size_t block_count, double base_ns,
                                  double head_ns)
{
    for (size_t i = 0; i < block_count * TEST_BLOCK_SIZE; i++) {
        case_result_add_sample(result, SIDE_BASE, METRIC_NS_PER_OP, base_ns);
        case_result_add_sample(result, SIDE_HEAD, METRIC_NS_PER_OP, head_ns);
    }
}

#endif
