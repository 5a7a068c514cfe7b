/* The three core operations on a single array: append, tail pop and head pop. */
#ifndef ANALYSIS_CORE_OPERATIONS_H
#define ANALYSIS_CORE_OPERATIONS_H

#include "analysis/complexity.h"

enum core_operation { CORE_APPEND, CORE_TAIL_POP, CORE_HEAD_POP, CORE_OPERATION_COUNT };

/* The subjects that ran all core operations with one element size. */
struct core_operations {
    /* Parallel arrays of struct series, with one element for each subject. They may be empty. */
    GPtrArray *series[CORE_OPERATION_COUNT];

    /*
     * For each operation, the largest size at which the maximum number of subjects were timed.
     * CORE_TAIL_POP uses the size of CORE_HEAD_POP instead if that does not reduce the number of
     * timed subjects.
     */
    size_t sizes[CORE_OPERATION_COUNT];
};

struct append_cost_summary {
    /*
     * Each class's `range` holds the number of elements copied per append, assuming that every
     * resize copies the array.
     */
    struct complexity_summary complexity;

    /*
     * True if an O(n) policy copies fewer elements per append at the measured size than
     * MIN_VISIBLE_COPY_COUNT and MIN_VISIBLE_COPY_RATIO require. This can occur because
     * `complexity` is derived from the whole growth sequence.
     */
    bool needs_larger_size;

    /*
     * The O(n) policy with the highest copy count, if that count is visible at the measured size
     * but less than MAX_IN_PLACE_MOVE_FRACTION of its resizes moved the array. Its time then
     * excludes most of the copy cost. Otherwise NULL.
     */
    const struct series *in_place_series;
    /* The median of METRIC_MOVES for `in_place_series`: the resizes that changed the address. */
    double in_place_move_count;
};

/* Returns the series_groups_find_by_workload() result for the workload of `operation`, or NULL. */
const struct series_group *find_core_operation_group(const GPtrArray *groups,
                                                     enum core_operation operation);

/*
 * Selects from `groups` the primary configurations of the policies and, if `includes_containers` is
 * true, the containers on the primary allocator. The caller clears the result.
 */
struct core_operations select_core_operations(const GPtrArray *groups, bool includes_containers);
void core_operations_clear(struct core_operations *operations);

/*
 * Summarizes the CORE_APPEND series of `operations` at `operations->sizes[CORE_APPEND]`. The caller
 * clears the result's `complexity`.
 */
struct append_cost_summary summarize_append_cost(const struct core_operations *operations);

/* Returns a new array of the primary configurations in both `group` and `other_group`. */
GPtrArray *select_shared_primary_series(const struct series_group *group,
                                        const struct series_group *other_group);

#endif
