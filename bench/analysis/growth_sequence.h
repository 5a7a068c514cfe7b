/* The resizes that a policy performs while one array grows from empty by appends. */
#ifndef ANALYSIS_GROWTH_SEQUENCE_H
#define ANALYSIS_GROWTH_SEQUENCE_H

#include "analysis/series_group.h"

/* A slice of a run's `growth_steps`. It may end before the largest size that was measured. */
struct growth_sequence {
    const struct growth_step *steps; /* In ascending order of size. */
    size_t step_count;
};

/* The state of an array after one append. The copy counts assume that every resize copies. */
struct append_state {
    size_t size, capacity;
    size_t resize_count;      /* The cumulative number of resizes. */
    size_t copied_count;      /* The number of elements that this append copied. */
    double mean_copied_count; /* The cumulative mean of `copied_count`: the amortized cost. */
};

/* Returns the steps for the policy and element size of `series`. A container has none. */
struct growth_sequence series_find_growth_sequence(const struct series *series);

/* Returns the steps of `sequence` whose `size` is at most `max_size`. */
struct growth_sequence growth_sequence_truncate(struct growth_sequence sequence, size_t max_size);

/*
 * Returns `capacity` / `size` of the last step of `sequence`, or NaN if `sequence.step_count` is 0.
 */
double growth_sequence_compute_final_ratio(struct growth_sequence sequence);

/*
 * Returns a new array with a struct append_state for each of the first `append_count` appends. The
 * array is shorter if `sequence` ends earlier.
 */
GArray *growth_sequence_replay_appends(struct growth_sequence sequence, size_t append_count);

/*
 * Returns a new array with one series for each policy of `group` that has growth steps. The steps
 * describe the flat layout, so primary configurations are preferred, and come first.
 */
GPtrArray *select_series_with_growth_steps(const struct series_group *group);

/*
 * The following three functions return the minimum and maximum of a value over `series_list`, with
 * the series as the sources. Those that take `append_count` omit a series whose growth sequence
 * covers fewer appends.
 */

/* Returns the range of `capacity` - `size` over `series_list` after `append_count` appends. */
struct value_range find_unused_capacity_extremes(const GPtrArray *series_list, size_t append_count);

/* Returns the range of `mean_copied_count` over `series_list` after `append_count` appends. */
struct value_range find_amortized_cost_extremes(const GPtrArray *series_list, size_t append_count);

/*
 * Returns the range of `capacity` / `size` over `series_list`, at each series' last growth step
 * whose `size` is at most `max_size`.
 */
struct value_range find_capacity_to_size_ratio_extremes(const GPtrArray *series_list,
                                                        size_t max_size);

#endif
