/* Groups a run's case results by workload and element size, and then into series. */
#ifndef ANALYSIS_SERIES_GROUP_H
#define ANALYSIS_SERIES_GROUP_H

#include "analysis/series.h"

/* Lookups prefer this element size, and titles omit it. */
constexpr size_t PRIMARY_ELEM_SIZE = 8;

/* The series of one workload and element size. */
struct series_group {
    const char *workload; /* Interned. */
    size_t elem_size;
    bool is_application; /* `workload` is an application workload. */
    GPtrArray *series;   /* Of struct series, in the order of case_key_compare(). Never empty. */

    /*
     * Of size_t, ascending: the sizes over which the series are averaged. All rankings and charts
     * use these sizes, so that they show the same means. Empty if select_timed_sizes() finds no
     * size at which two thirds of the considered series were timed.
     */
    GArray *ranked_sizes;
};

/*
 * Returns a new array that owns a struct series_group for each group of series in `run`. `run` must
 * be sorted, and must outlive the array.
 */
GPtrArray *series_groups_new(const struct run *run);

/*
 * Among the elements of `groups` whose workload starts with `workload_prefix`, returns the first
 * whose `elem_size` is PRIMARY_ELEM_SIZE, or the first of any `elem_size` if there is none. Returns
 * NULL if no workload matches.
 */
const struct series_group *series_groups_find_by_workload(const GPtrArray *groups,
                                                          const char *workload_prefix);

/*
 * Returns the series in `group` with `subject`, `layout`, `allocator` and the subject's default
 * resize method, or NULL. `layout` is "" for a container.
 */
const struct series *series_group_find_series(const struct series_group *group, const char *subject,
                                              const char *layout, const char *allocator);

/* Returns the series of `group` with the subject and configuration of `series`, or NULL. */
const struct series *series_group_find_matching_series(const struct series_group *group,
                                                       const struct series *series);

static inline size_t series_group_get_ranked_size(const struct series_group *group, size_t index)
{
    return g_array_index(group->ranked_sizes, size_t, index);
}

/*
 * Returns the range of `group->ranked_sizes` up to `max_n`. A `max_n` of NO_SIZE selects all sizes.
 */
struct size_range series_group_get_ranked_range(const struct series_group *group, size_t max_n);

#endif
