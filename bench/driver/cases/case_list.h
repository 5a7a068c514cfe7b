/* A benchmark case, and an ordered set of cases. */
#ifndef DRIVER_CASES_CASE_LIST_H
#define DRIVER_CASES_CASE_LIST_H

#include "driver/cases/layout.h"
#include "driver/cases/subjects.h"
#include "model/simulation.h"
#include "results/metadata.h"

/* The `module` or `base_module` of an optional case whose adapter failed to compile. */
#define MODULE_NOT_COMPILED ""

struct bench_case {
    struct case_key key;
    const struct subject *subject;
    const struct policy_spec *policy_spec; /* For a container, the policy that predicts its cost. */
    struct workload *workload;
    size_t n; /* 0 if `key.n` is NO_SIZE. */
    struct layout layout;
    enum grow_move resize_method;
    bool uses_default_resize_method; /* `resize_method` is the default method of the policy. */
    const struct allocator *allocator;
    enum layer last_layer; /* The last gate layer that checks the case. */
    bool is_optional; /* The gate skips the case if neither the head nor the base can run it. */

    struct simulation *simulation; /* NULL until case_list_simulate(). */

    /* Worker arguments. Both are NULL until case_list_build_modules(). */
    const char *module;        /* Identifies the subject's code. */
    const char *layout_module; /* Identifies the layout's timed loops. */

    const char *base_module; /* Replaces `module` for the base. Set by base_commit_compile(). */
};

static inline bool case_is_container(const struct bench_case *bench_case)
{
    return subject_is_container(bench_case->subject);
}

struct case_list {
    GPtrArray *cases; /* Of struct bench_case, in insertion order. */
    GHashTable *cases_by_key;
    GHashTable *workloads_by_spec; /* Owns the cases' workloads. */
    GPtrArray *simulation_arrays;  /* Owns the cases' simulations. */

    /* The next three fields are set from the [suite] group of a suite file. */
    double budget_seconds;       /* The time limit per case; 0 if unset. */
    const struct subject *focus; /* The default --focus subject; NULL if unset. */
    bool is_brief;               /* The report has only the main findings and charts. */
};

struct case_list *case_list_new(void);
void case_list_free(struct case_list *list);

typedef struct case_list CaseList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CaseList, case_list_free)

/*
 * Adds a copy of `bench_case` to `list`, after deriving its key, its default resize method and a
 * container's layout from the other fields. Of `bench_case.key`, only `elem_size` must be set. If
 * `list` already has that key, merges `last_layer` and `is_optional` into the existing case
 * instead. `bench_case.workload` must outlive `list`. Returns false and sets `error` if the array
 * size overflows or `list` has MAX_CASE_COUNT cases.
 */
bool case_list_add(struct case_list *list, struct bench_case bench_case, GError **error);

typedef bool case_predicate(const struct bench_case *bench_case, const void *user_data);

/* Removes and frees the cases of `list` for which `predicate` returns false. */
void case_list_filter(struct case_list *list, case_predicate *predicate, const void *user_data);

/*
 * Returns a new array of GPtrArrays. Each holds the cases of `list` that have the same workload and
 * `n`, and therefore the same steps.
 */
GPtrArray *case_list_group_by_steps(const struct case_list *list);

/*
 * Sets the `simulation` of every case in `list`, reading each workload once per `n`. Returns false
 * and sets `error` if a workload is invalid. An error of a single case is stored in its simulation.
 */
bool case_list_simulate(struct case_list *list, GError **error);

/*
 * Returns false and sets `error` from the first simulation error in `list` whose exit status is
 * `status`. With EXIT_OK, an error of any status matches.
 */
bool case_list_check_simulations(const struct case_list *list, enum exit_status status,
                                 GError **error);

#endif
