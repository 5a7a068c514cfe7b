/* The behavior and the cost of a policy under repeated appends, for `growbench explain`. */
#ifndef POLICY_GROWTH_SUMMARY_H
#define POLICY_GROWTH_SUMMARY_H

#include "model/model.h"

#include <glib.h>

constexpr int GROWTH_SUMMARY_MAX_STEP_COUNT = 100000;

/* The reason why a capacity sequence ends. */
enum growth_stop_reason {
    GROWTH_REACHED_SIZE,
    GROWTH_REACHED_STEP_LIMIT, /* The sequence has GROWTH_SUMMARY_MAX_STEP_COUNT capacities. */
    GROWTH_POLICY_FAILED,
};

struct growth_summary {
    GArray *capacities; /* Of size_t: the capacity after each resize. */
    enum growth_stop_reason stop_reason;
    /* The first capacity that does not exceed the total of the blocks freed before it, or 0. */
    size_t first_reusable_capacity;
    /*
     * The largest unused fraction of the capacity just after a resize, ignoring capacities below
     * MIN_SIGNIFICANT_CAPACITY.
     */
    double max_unused_fraction;
};

/*
 * Summarizes the growth of an array with `config` from empty to `max_size` elements. The caller
 * releases the result with growth_summary_clear().
 */
struct growth_summary growth_summary_compute(const struct grow_array_config *config,
                                             size_t max_size);
void growth_summary_clear(struct growth_summary *summary);

typedef struct growth_summary GrowthSummary;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GrowthSummary, growth_summary_clear)

struct append_costs {
    size_t append_count;
    grow_u128 resize_count;
    double copies_per_append; /* In elements, assuming that every resize moves the block. */
    double mean_unused_fraction;
    double peak_unused_bytes;
};

/*
 * Sets `*costs` for `append_count` appends to an empty array with `config`. Returns false if
 * `append_count` is 0, or if the model fails before the last append.
 */
bool compute_append_costs(const struct grow_array_config *config, size_t append_count,
                          struct append_costs *costs);

/*
 * Returns a new array of struct grow_state: the initial empty state, and the state after each of
 * `append_count` appends and then as many pops. The array ends early if the policy fails.
 */
GArray *simulate_appends_then_pops(const struct grow_array_config *config, size_t append_count);

#endif
