/* The contents of a run directory, in memory. */
#ifndef RESULTS_RUN_H
#define RESULTS_RUN_H

#include "results/case_result.h"
#include "results/metadata.h"
#include "results/profile.h"

/* One resize of an array that grows from empty by appends: a row of ladders.csv. */
struct growth_step {
    const char *subject; /* Interned. */
    size_t elem_size;
    size_t size; /* The first size that requires `capacity`. */
    size_t capacity;
};

struct run {
    struct run_metadata metadata;
    GPtrArray *results; /* Of struct case_result. */
    GHashTable *results_by_key;
    GArray *growth_steps;   /* Of struct growth_step. */
    struct profile profile; /* All zeros unless `metadata.kind` is RUN_KIND_RECORD. */
};

struct run *run_new(void);
void run_free(struct run *run);
typedef struct run Run;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* Returns the case result for `key`, or NULL if `run` has none. */
struct case_result *run_find_result(const struct run *run, const struct case_key *key);

/* Returns the result for `key`, and adds an empty one if there is none. `run` owns the result. */
struct case_result *run_ensure_result(struct run *run, const struct case_key *key);

/* Sorts `run->results` by case_key_compare(). */
void run_sort_results(struct run *run);

/* Returns whether any result of `run` has metric `id`. `run` may be NULL. */
bool run_has_metric(const struct run *run, enum metric_id id);

/* Returns whether any result of `run` has a warm or a cold time. `run` may be NULL. */
bool run_has_times(const struct run *run);

static inline bool run_is_profile(const struct run *run)
{
    return run->metadata.kind == RUN_KIND_RECORD;
}

/*
 * Returns whether the report of `run` is brief. A --focus subject overrides the suite's request for
 * a brief report.
 */
static inline bool run_is_brief(const struct run *run)
{
    return run->metadata.is_brief && !*run->metadata.focus.name;
}

/* Returns subject A of a comparison for SIDE_BASE, and subject B for SIDE_HEAD. */
static inline struct subject_id run_get_compared_subject(const struct run *run, enum side side)
{
    return run->metadata.comparison.subjects[side == SIDE_HEAD];
}

/* Returns whether A and B of `run` are one policy in two layouts. */
static inline bool run_compares_layouts(const struct run *run)
{
    return run->metadata.comparison.layouts[0] != nullptr;
}

/* Returns the layout of `side`, or NULL unless run_compares_layouts(). */
static inline const char *run_get_compared_layout(const struct run *run, enum side side)
{
    return run->metadata.comparison.layouts[side == SIDE_HEAD];
}

static inline enum role run_get_subject_role(const struct run *run, struct subject_id subject)
{
    return metadata_get_subject(&run->metadata, subject)->role;
}

/* Returns the name= value of the policy `spec`, or `spec` if the policy has none. */
const char *run_get_policy_label(const struct run *run, const char *spec);

/*
 * Returns the label of `subject` if it is a policy, and otherwise `subject.name`. Appends the word
 * "library" to a container's name if `run` has a policy with the same name.
 */
const char *run_get_subject_label(const struct run *run, struct subject_id subject);

/* Returns the label of the subject of `side`, followed by its layout if run_compares_layouts(). */
const char *run_get_side_label(const struct run *run, enum side side);

/* Returns the name of the resize method that the policy `spec` uses without --move. */
const char *run_get_default_resize_method(const struct run *run, const char *spec);

static inline bool run_is_application_workload(const struct run *run, const char *workload)
{
    return metadata_get_workload(&run->metadata, workload)->application_summary != nullptr;
}

/* Returns the stored summary of the application workload `workload`, or NULL if there is none. */
static inline const char *run_get_application_workload_summary(const struct run *run,
                                                               const char *workload)
{
    const char *summary = metadata_get_workload(&run->metadata, workload)->application_summary;
    return summary && *summary ? summary : nullptr;
}

#endif
