/* Times a head against a base in pairs of new processes, until the paired test is conclusive. */
#ifndef DRIVER_RUNNER_PAIRING_H
#define DRIVER_RUNNER_PAIRING_H

#include "driver/runner/workers.h"

/* The minimum number of sample blocks: one to detect a difference, and one to confirm it. */
constexpr size_t MIN_BLOCK_COUNT = 2;

struct case_pair {
    const struct bench_case *base, *head;
    struct case_result *result; /* Receives the samples of both sides. */
};

/* Returns the estimated time in seconds for one sample of each side of `pair`. */
double estimate_pair_seconds(const struct case_pair *pair);

struct pairing_options {
    /* The directory of the base's worker executables; NULL to use `workers->directory`. */
    const char *base_directory;
    struct pair_design design;
    bool is_two_sided; /* If false, sampling also stops once a regression is ruled out. */

    /*
     * The sampling deadline, on the clock of get_monotonic_seconds(). The first MIN_BLOCK_COUNT
     * blocks run regardless of the deadline.
     */
    double deadline_seconds;
};

/*
 * Collects up to MAX_BLOCK_COUNT blocks of PROBE_WARM samples for `pairs`, an array of struct
 * case_pair. Returns false and sets `error` only on an interrupt.
 */
bool measure_pairs(struct workers *workers, const GArray *pairs,
                   const struct pairing_options *options, GError **error);

#endif
