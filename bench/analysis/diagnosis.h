/* Classifies a call site by its largest cost. */
#ifndef ANALYSIS_DIAGNOSIS_H
#define ANALYSIS_DIAGNOSIS_H

#include "results/profile.h"

/* A cost or a saving below both of these is indistinguishable from run-to-run noise. */
constexpr double MIN_SIGNIFICANT_MS = 1;
constexpr double MIN_SIGNIFICANT_BYTES = 1 << 20;

enum diagnosis {
    DIAGNOSIS_NONE,
    DIAGNOSIS_ELEMENT_SHIFT,    /* The cost is `shifts.avoidable_ms`. */
    DIAGNOSIS_QUADRATIC_GROWTH, /* The cost is `ms`, at a call site with `is_quadratic`. */
    DIAGNOSIS_FREQUENT_GROWTH,  /* The cost is `ms`, at any other call site. */
    DIAGNOSIS_UNUSED_CAPACITY,  /* The cost is `peak_wasted_bytes`. */
    DIAGNOSIS_COUNT
};

/* The values of the `diagnosis` column. */
extern const char *const diagnosis_names[DIAGNOSIS_COUNT];

/*
 * Returns the diagnosis with the largest profile_compute_cost_share() among the significant costs
 * of `call_site`. Quadratic growth is significant at any cost, since it rises with the input size.
 */
enum diagnosis diagnose_call_site(const struct call_site *call_site, const struct profile *profile);

#endif
