#include "analysis/series_group.h"

#include <string.h>

/*
 * A size is ranked if at least MIN_TIMED_NUMERATOR / MIN_TIMED_DENOMINATOR of `deciding_series`
 * were timed at it.
 */
constexpr size_t MIN_TIMED_NUMERATOR = 2;
constexpr size_t MIN_TIMED_DENOMINATOR = 3;

/* The properties of a run that determine which configuration of a policy is primary. */
struct primary_config {
    const char *allocator;
    bool has_single_resize_method;
};

static struct primary_config find_primary_config(const struct run *run)
{
    struct primary_config primary = {.has_single_resize_method = true};
    const char *previous_method = nullptr;
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        const struct case_key *key = &result->key;
        if (!primary.allocator || strcmp(key->allocator, "system") == 0)
            primary.allocator = key->allocator;
        if (case_key_get_subject(key).is_container)
            continue;
        if (previous_method && previous_method != key->resize_method)
            primary.has_single_resize_method = false;
        previous_method = key->resize_method;
    }
    return primary;
}

static struct series *series_new(const struct run *run, const struct case_key *key,
                                 struct primary_config primary)
{
    const struct subject_id subject = case_key_get_subject(key);
    const char *default_method = run_get_default_resize_method(run, key->subject);
    struct series *series = g_new(struct series, 1);
    *series = (struct series){
        .run = run,
        .key = key,
        .results = g_ptr_array_new(),
        .role = run_get_subject_role(run, subject),
        .is_container = subject.is_container,
        .is_focus = case_key_has_subject(key, run->metadata.focus),
        .is_flat = strcmp(key->layout, "flat") == 0,
        .is_pooled = strcmp(key->resize_method, "pool") == 0,
        .uses_default_resize_method =
            subject.is_container || strcmp(key->resize_method, default_method) == 0,
        .uses_primary_allocator = key->allocator == primary.allocator,
    };
    series->is_primary_config =
        series->is_flat && series->uses_primary_allocator &&
        (series->uses_default_resize_method || primary.has_single_resize_method);
    return series;
}

static void series_free(void *data)
{
    struct series *series = data;
    g_ptr_array_unref(series->results);
    g_free(series);
}

static struct series_group *series_group_new(const struct run *run, const struct case_key *key)
{
    struct series_group *group = g_new(struct series_group, 1);
    *group = (struct series_group){
        .workload = key->workload,
        .elem_size = key->elem_size,
        .is_application = run_is_application_workload(run, key->workload),
        .series = g_ptr_array_new_with_free_func(series_free),
        .ranked_sizes = g_array_new(false, false, sizeof(size_t)),
    };
    return group;
}

static void series_group_free(void *data)
{
    struct series_group *group = data;
    g_ptr_array_unref(group->series);
    g_array_unref(group->ranked_sizes);
    g_free(group);
}

static bool has_same_subject_and_config(const struct case_key *a, const struct case_key *b)
{
    return a->subject == b->subject && a->layout == b->layout &&
           a->resize_method == b->resize_method && a->allocator == b->allocator;
}

static size_t count_timed_sizes(const struct series *series)
{
    size_t count = 0;
    for (size_t i = 0; i < series->results->len; i++)
        count += get_metric_median(series_get_result(series, i), METRIC_NS_PER_OP) > 0;
    return count;
}

/*
 * Appends to `selected` the series of `group` that use the primary allocator and have a warm time.
 * With `requires_default_method`, omits those with a non-default resize method.
 */
static void select_timed_series(const struct series_group *group, bool requires_default_method,
                                GPtrArray *selected)
{
    for (size_t i = 0; i < group->series->len; i++) {
        struct series *series = group->series->pdata[i];
        if (requires_default_method && !series->uses_default_resize_method)
            continue;
        if (series->uses_primary_allocator && count_timed_sizes(series))
            g_ptr_array_add(selected, series);
    }
}

/*
 * Returns the first series in `series_list` with the most timed sizes. `series_list` must not be
 * empty.
 */
static const struct series *find_series_with_most_timed_sizes(const GPtrArray *series_list)
{
    const struct series *most_timed = series_list->pdata[0];
    for (size_t i = 1; i < series_list->len; i++) {
        if (count_timed_sizes(series_list->pdata[i]) > count_timed_sizes(most_timed))
            most_timed = series_list->pdata[i];
    }
    return most_timed;
}

/*
 * Appends to `sizes` each n at which at least MIN_TIMED_NUMERATOR / MIN_TIMED_DENOMINATOR of
 * `deciding_series` were timed. With `requires_all_cases`, every series must also have a case at n,
 * even if it was skipped.
 */
static void select_timed_sizes(const GPtrArray *deciding_series, bool requires_all_cases,
                               GArray *sizes)
{
    const struct series *most_timed = find_series_with_most_timed_sizes(deciding_series);
    for (size_t i = 0; i < most_timed->results->len; i++) {
        const size_t n = series_get_result(most_timed, i)->key.n;
        size_t case_count = 0, timed_count = 0;
        for (size_t j = 0; j < deciding_series->len; j++) {
            case_count += series_find_result(deciding_series->pdata[j], n) != nullptr;
            timed_count += series_is_timed(deciding_series->pdata[j], n);
        }
        if (requires_all_cases && case_count < deciding_series->len)
            continue;
        if (MIN_TIMED_DENOMINATOR * timed_count >= MIN_TIMED_NUMERATOR * deciding_series->len)
            g_array_append_val(sizes, n);
    }
}

/*
 * Fills `group->ranked_sizes`. A suite may run a non-default resize method at only some sizes, so
 * such series are considered only if no series with a default method was timed.
 */
static void select_ranked_sizes(struct series_group *group)
{
    g_autoptr(GPtrArray) deciding_series = g_ptr_array_new();
    select_timed_series(group, true, deciding_series);
    if (!deciding_series->len)
        select_timed_series(group, false, deciding_series);
    if (!deciding_series->len)
        return;
    select_timed_sizes(deciding_series, true, group->ranked_sizes);
    if (!group->ranked_sizes->len)
        select_timed_sizes(deciding_series, false, group->ranked_sizes);
}

static void compute_series_means(const struct series_group *group)
{
    const size_t *sizes = (const void *)group->ranked_sizes->data;
    const size_t size_count = group->ranked_sizes->len;
    for (size_t i = 0; i < group->series->len; i++) {
        struct series *series = group->series->pdata[i];
        double fraction_sum = 0;
        for (size_t j = 0; j < size_count; j++)
            fraction_sum += case_result_get_unused_fraction(series_find_result(series, sizes[j]));
        series->mean_unused_fraction = fraction_sum / (double)size_count;
        series->mean_time = series_compute_mean_time(series, sizes, size_count);
    }
}

GPtrArray *series_groups_new(const struct run *run)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(series_group_free);
    const struct primary_config primary = find_primary_config(run);
    struct series_group *group = nullptr;
    struct series *series = nullptr;
    for (size_t i = 0; i < run->results->len; i++) {
        struct case_result *result = run->results->pdata[i];
        const struct case_key *key = &result->key;
        if (!group || group->workload != key->workload || group->elem_size != key->elem_size) {
            group = series_group_new(run, key);
            g_ptr_array_add(groups, group);
            series = nullptr;
        }
        if (!series || !has_same_subject_and_config(key, series->key)) {
            series = series_new(run, key, primary);
            g_ptr_array_add(group->series, series);
        }
        g_ptr_array_add(series->results, result);
    }
    for (size_t i = 0; i < groups->len; i++) {
        select_ranked_sizes(groups->pdata[i]);
        compute_series_means(groups->pdata[i]);
    }
    return groups;
}

const struct series_group *series_groups_find_by_workload(const GPtrArray *groups,
                                                          const char *workload_prefix)
{
    const struct series_group *first_match = nullptr;
    for (size_t i = 0; i < groups->len; i++) {
        const struct series_group *group = groups->pdata[i];
        if (!g_str_has_prefix(group->workload, workload_prefix))
            continue;
        if (group->elem_size == PRIMARY_ELEM_SIZE)
            return group;
        if (!first_match)
            first_match = group;
    }
    return first_match;
}

const struct series *series_group_find_series(const struct series_group *group, const char *subject,
                                              const char *layout, const char *allocator)
{
    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *series = group->series->pdata[i];
        const struct case_key *key = series->key;
        if (series->uses_default_resize_method && strcmp(key->subject, subject) == 0 &&
            strcmp(key->layout, layout) == 0 && strcmp(key->allocator, allocator) == 0)
            return series;
    }
    return nullptr;
}

const struct series *series_group_find_matching_series(const struct series_group *group,
                                                       const struct series *series)
{
    for (size_t i = 0; i < group->series->len; i++) {
        const struct series *candidate = group->series->pdata[i];
        if (has_same_subject_and_config(candidate->key, series->key))
            return candidate;
    }
    return nullptr;
}

struct size_range series_group_get_ranked_range(const struct series_group *group, size_t max_n)
{
    struct size_range range = {};
    for (size_t i = 0; i < group->ranked_sizes->len; i++) {
        const size_t n = series_group_get_ranked_size(group, i);
        if (n <= max_n)
            size_range_append_size(&range, n);
    }
    return range;
}
