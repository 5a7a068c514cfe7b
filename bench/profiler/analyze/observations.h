/* Extracts the input of policy inference from array histories: a bounded set of distinct sizes. */
#ifndef PROFILER_ANALYZE_OBSERVATIONS_H
#define PROFILER_ANALYZE_OBSERVATIONS_H

#include "profiler/analyze/aggregate.h"

/* A change of a block's requested size. `old_bytes` is 0 for a first allocation. */
struct observed_resize {
    size_t old_bytes, new_bytes;
    size_t old_slack_bytes, new_slack_bytes;
    double count;
};

struct call_site_observations {
    GArray *resizes;        /* Of struct observed_resize, in descending order of `count`. */
    GArray *lengths;        /* Of size_t: distinct `used_bytes` values of blocks. */
    size_t min_block_bytes; /* The smallest requested size above 1, or 0 if there is none. */
    size_t size_gcd;        /* The GCD of the differences between requested sizes; at least 1. */
    size_t stride_bytes;    /* The period of the blocks' contents; 0 if unknown. */
    size_t headroom_bytes;  /* The unused capacity at a growth; see get_dominant_value. */
    bool uses_slack;        /* Whether the program writes up to malloc_usable_size. */
    bool is_standard_library;
    bool policy_sets_initial_capacity; /* If false, the first block may result from a reserve. */
    const char *name_hints;            /* As in struct call_stack. */
};

/*
 * Returns the pooled observations of `call_sites`; the caller clears the result. `site_count` must
 * be at least 1.
 */
struct call_site_observations observations_collect(const struct profile_log *profile_log,
                                                   struct call_site_aggregate *const *call_sites,
                                                   size_t site_count);
void observations_clear(struct call_site_observations *observations);

typedef struct call_site_observations CallSiteObservations;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallSiteObservations, observations_clear)

static inline const struct observed_resize *
observations_get_resize(const struct call_site_observations *observations, size_t index)
{
    return &g_array_index(observations->resizes, struct observed_resize, index);
}

#endif
