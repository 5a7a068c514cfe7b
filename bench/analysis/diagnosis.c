#include "analysis/diagnosis.h"

const char *const diagnosis_names[DIAGNOSIS_COUNT] = {"", "element_shift", "quadratic_growth",
                                                      "frequent_growth", "unused_capacity"};

enum diagnosis diagnose_call_site(const struct call_site *call_site, const struct profile *profile)
{
    const struct {
        double ms, bytes;
    } costs[DIAGNOSIS_COUNT] = {
        [DIAGNOSIS_ELEMENT_SHIFT] = {.ms = call_site->shifts.avoidable_ms},
        [DIAGNOSIS_QUADRATIC_GROWTH] = {.ms = call_site->is_quadratic ? call_site->ms : 0},
        [DIAGNOSIS_FREQUENT_GROWTH] = {.ms = call_site->is_quadratic ? 0 : call_site->ms},
        [DIAGNOSIS_UNUSED_CAPACITY] = {.bytes = (double)call_site->peak_wasted_bytes},
    };
    enum diagnosis diagnosis = DIAGNOSIS_NONE;
    double max_share = -1;
    for (enum diagnosis candidate = 0; candidate < DIAGNOSIS_COUNT; candidate++) {
        const double ms = costs[candidate].ms, bytes = costs[candidate].bytes;
        const bool is_significant =
            ms >= MIN_SIGNIFICANT_MS || bytes >= MIN_SIGNIFICANT_BYTES ||
            (candidate == DIAGNOSIS_QUADRATIC_GROWTH && call_site->is_quadratic);
        const double share = profile_compute_cost_share(profile, ms, bytes);
        if (is_significant && share > max_share) {
            diagnosis = candidate;
            max_share = share;
        }
    }
    return diagnosis;
}
