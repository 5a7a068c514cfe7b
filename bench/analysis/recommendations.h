/* Merges the problems of a profile's call sites into recommendations, one for each source edit. */
#ifndef ANALYSIS_RECOMMENDATIONS_H
#define ANALYSIS_RECOMMENDATIONS_H

#include "analysis/diagnosis.h"

/*
 * One problem, and its fix, at the call sites that share a source line, a container and a change.
 * The figures are sums over those call sites.
 */
struct recommendation {
    const struct call_site *call_site; /* The first, and so the costliest, of the call sites. */
    enum diagnosis diagnosis;
    /* The offered change at `call_site`. If it is NULL, `saved_ms` is only an upper bound. */
    const struct call_site_change *change;
    double saved_ms, saved_resident_bytes; /* A negative saving is a cost. */
    double
        cost_ms; /* The time of the shifts for DIAGNOSIS_ELEMENT_SHIFT, or else of the resizes. */
    double array_count, resize_count, moved_bytes, peak_unused_bytes;
    double shift_count, shifted_bytes; /* NaN if unknown at any of the call sites. */

    bool has_several_call_sites;
    /* Whether the saving meets the savings threshold. If not, the growth is quadratic. */
    bool is_actionable;
    /* Whether the change saves a larger share of the peak memory than of the CPU time. */
    bool saves_mainly_memory;
    /* Whether the saving or cost in the other of those two resources is large enough to report. */
    bool has_secondary_effect;
    /* Whether each array may be a copy of the previous one, as in s = s + x. */
    bool is_likely_concatenation;
};

/*
 * Returns a new array of struct recommendation, which point into `profile`. Those with
 * `is_actionable` come first, and each part is in descending order of saving. The others are
 * included because their cost grows quadratically with the input size.
 */
GArray *collect_recommendations(const struct profile *profile);

static inline const struct call_site *profile_get_call_site(const struct profile *profile,
                                                            size_t index)
{
    return &g_array_index(profile->call_sites, struct call_site, index);
}

#endif
