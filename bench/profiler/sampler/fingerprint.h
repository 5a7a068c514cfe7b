/*
 * Counts the shifts between two stops from the distance that the array's contents have moved. This
 * needs no trap in between, so the loop runs at its normal speed.
 */
#ifndef PROFILER_SAMPLER_FINGERPRINT_H
#define PROFILER_SAMPLER_FINGERPRINT_H

#include "profiler/sampler/tracee.h"

/* The addresses [low, high) of the elements that a pass moves. */
struct element_range {
    uint64_t low, high;
    size_t elem_size;
};

/* A copy of the last few elements of an array. */
struct fingerprint {
    uint64_t address;
    size_t size; /* 0 if the fingerprint is empty. */
    uint64_t words[256];
};

/* Sets `fingerprint` from the end of `range`, or clears it if `range` is too short. */
void fingerprint_capture(struct fingerprint *fingerprint, const struct tracee *tracee,
                         struct element_range range);

/*
 * Returns the number of elements by which the contents of `fingerprint` have moved within `range`:
 * up if `is_insert`, otherwise down. Returns 0 unless one displacement is clearly the best match.
 */
size_t fingerprint_find_displacement(const struct fingerprint *fingerprint,
                                     const struct tracee *tracee, struct element_range range,
                                     bool is_insert);

#endif
