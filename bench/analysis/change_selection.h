/* Selects, among the simulated changes to a call site, the one to offer to the user. */
#ifndef ANALYSIS_CHANGE_SELECTION_H
#define ANALYSIS_CHANGE_SELECTION_H

#include "results/profile.h"

/* A set of change kinds is a mask in which bit `kind` is set for each member. */
constexpr unsigned ALL_CHANGE_KINDS = (1U << CHANGE_KIND_COUNT) - 1;

/* Returns the mask of the change kinds that the user of the container of `call_site` can make. */
unsigned call_site_get_offered_change_kinds(const struct call_site *call_site);

/*
 * Returns the highest-scoring change at `call_site` whose kind is in `kind_mask`, even if it is not
 * offered or is below the savings threshold. Returns NULL if there is none.
 */
const struct call_site_change *call_site_find_best_change_in(const struct call_site *call_site,
                                                             const struct profile *profile,
                                                             unsigned kind_mask);

/* Like call_site_find_best_change_in(), for the kinds that are offered at `call_site`. */
const struct call_site_change *call_site_find_best_change(const struct call_site *call_site,
                                                          const struct profile *profile);

/* Returns whether saving `ms` and `resident_bytes` in the program of `profile` merits a change. */
bool meets_savings_threshold(const struct profile *profile, double ms, double resident_bytes);

#endif
