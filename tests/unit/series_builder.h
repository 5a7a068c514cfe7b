/* Constructs grouped runs from tables, for the unit tests of rankings and complexity fits. */
#ifndef SERIES_BUILDER_H
#define SERIES_BUILDER_H

#include "analysis/ranking.h"
#include "analysis/series_group.h"
#include "unit.h"

#include "run_builder.h"

#include <string.h>

constexpr int MAX_SPEC_SIZES = 4;

/* Describes one series. An omitted axis has the value that make_policy_key() gives it. */
struct series_spec {
    const char *subject; /* NULL terminates an array of specs. */
    enum role role;      /* Any role but ROLE_POLICY makes the subject a container. */
    bool is_focus;
    const char *workload; /* "append" by default. "tree" and "index" are application workloads. */
    const char *layout, *resize_method, *allocator;
    size_t elem_size;

    size_t sizes[MAX_SPEC_SIZES]; /* The values of n. Defaults to {1000}. */
    double times[MAX_SPEC_SIZES]; /* The ns per op at each size. 0 marks the case as skipped. */
    double time_spread;           /* The offset in ns of the extreme samples from `times[i]`. */
    double heaps[MAX_SPEC_SIZES]; /* The peak heap bytes at each size. 0 omits the metric. */
    double unused_percents[MAX_SPEC_SIZES]; /* Unused capacity at each size, if `has_counters`. */
    bool has_counters;
};

typedef struct grouped_run {
    struct run *run;
    GPtrArray *groups;
} GroupedRun;

static inline void grouped_run_clear(struct grouped_run *grouped)
{
    g_ptr_array_unref(grouped->groups);
    run_free(grouped->run);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GroupedRun, grouped_run_clear)

static inline struct case_key make_case_key_from_spec(const struct series_spec *spec, size_t n)
{
    const char *workload = spec->workload ? spec->workload : "append";
    struct case_key key = spec->role == ROLE_POLICY
                              ? make_policy_key(spec->subject, workload, n)
                              : make_container_key(spec->subject, workload, n);
    if (spec->layout)
        key.layout = intern_string(spec->layout);
    if (spec->resize_method)
        key.resize_method = intern_string(spec->resize_method);
    if (spec->allocator)
        key.allocator = intern_string(spec->allocator);
    if (spec->elem_size)
        key.elem_size = spec->elem_size;
    return key;
}

static inline void add_case_result_from_spec(struct run *run, const struct series_spec *spec,
                                             size_t index)
{
    const struct case_key key =
        make_case_key_from_spec(spec, spec->sizes[0] ? spec->sizes[index] : 1000);
    struct case_result *result = add_case_result(run, key);
    metadata_ensure_subject(&run->metadata, case_key_get_subject(&key))->role = spec->role;
    if (spec->is_focus)
        run->metadata.focus = case_key_get_subject(&key);

    if (spec->times[index] == 0) {
        case_result_mark_skipped(result, "too slow");
    } else {
        for (int offset = -1; offset <= 1; offset++)
            case_result_add_sample(result, SIDE_HEAD, METRIC_NS_PER_OP,
                                   spec->times[index] + offset * spec->time_spread);
    }
    if (spec->heaps[index] > 0)
        case_result_add_sample(result, SIDE_HEAD, METRIC_PEAK_HELD_BYTES, spec->heaps[index]);
    if (spec->has_counters) {
        constexpr int ALLOCATED_BYTES = 1000000;
        const u128 unused_bytes =
            (u128)lround(spec->unused_percents[index] / 100 * ALLOCATED_BYTES);
        set_model_counter(result, SIDE_HEAD, METRIC_MEAN_WASTED_BYTES, unused_bytes);
        set_model_counter(result, SIDE_HEAD, METRIC_MEAN_LIVE_BYTES,
                          ALLOCATED_BYTES - unused_bytes);
    }
}

/*
 * Returns a new run with one series for each of `specs`, grouped by workload and element size. An
 * entry whose `subject` is NULL terminates `specs`.
 */
static inline struct grouped_run create_grouped_run(const struct series_spec *specs)
{
    struct run *run = create_run(RUN_KIND_RUN);
    mark_application_workload(run, "tree");
    mark_application_workload(run, "index");
    for (const struct series_spec *spec = specs; spec->subject; spec++) {
        add_case_result_from_spec(run, spec, 0);
        for (size_t i = 1; i < MAX_SPEC_SIZES && spec->sizes[i]; i++)
            add_case_result_from_spec(run, spec, i);
    }
    run_sort_results(run);
    return (struct grouped_run){.run = run, .groups = series_groups_new(run)};
}

/* Calls create_grouped_run() with the arguments, which are initializers of struct series_spec. */
#define CREATE_GROUPED_RUN(...) create_grouped_run((const struct series_spec[]){__VA_ARGS__, {}})

/*
 * Adds growth steps for `policy` to `run`, until the capacity reaches `max_size`. Each step
 * multiplies the capacity by `factor` and adds `increment`.
 */
static inline void add_growth_steps(struct run *run, const char *policy, size_t factor,
                                    size_t increment, size_t max_size)
{
    for (size_t capacity = 0; capacity < max_size;) {
        const size_t size = capacity + 1;
        capacity = MAX(size, capacity * factor + increment);
        const struct growth_step step = {
            .subject = intern_string(policy), .elem_size = 8, .size = size, .capacity = capacity};
        g_array_append_val(run->growth_steps, step);
    }
}

/*
 * Returns an interned identifier for `series`: its subject, then "/" and each non-default axis, as
 * in "a/ring/jemalloc". Returns "" if `series` is NULL.
 */
static inline const char *format_series_id(const struct series *series)
{
    if (!series)
        return "";
    const struct case_key *key = series->key;
    g_autoptr(GString) id = g_string_new(key->subject);
    if (!series->is_container && !series->is_flat)
        g_string_append_printf(id, "/%s", key->layout);
    if (!series->uses_default_resize_method)
        g_string_append_printf(id, "/%s", key->resize_method);
    if (strcmp(key->allocator, "system") != 0)
        g_string_append_printf(id, "/%s", key->allocator);
    return intern_string(id->str);
}

/* Returns the identifiers of `series_list`, separated by spaces, as an interned string. */
static inline const char *format_series_ids(const GPtrArray *series_list)
{
    g_autoptr(GString) ids = g_string_new(nullptr);
    for (size_t i = 0; i < series_list->len; i++)
        g_string_append_printf(ids, "%s%s", i ? " " : "", format_series_id(series_list->pdata[i]));
    return intern_string(ids->str);
}

static inline const char *format_ranking_ids(const struct ranking *ranking)
{
    g_autoptr(GPtrArray) series_list = g_ptr_array_new();
    for (size_t i = 0; i < ranking->entries->len; i++)
        g_ptr_array_add(series_list, (void *)ranking_get_series(ranking, i));
    return format_series_ids(series_list);
}

/* Returns the series in the first group of `grouped` whose format_series_id() is `id`. */
static inline const struct series *get_series_by_id(const struct grouped_run *grouped,
                                                    const char *id)
{
    const struct series_group *group = grouped->groups->pdata[0];
    for (size_t i = 0; i < group->series->len; i++) {
        if (strcmp(format_series_id(group->series->pdata[i]), id) == 0)
            return group->series->pdata[i];
    }
    g_error("the first group has no series '%s'", id);
}

#endif
