/* Estimates the number and size of a loop's shifts from its sampled CPU time and traced passes. */
#ifndef PROFILER_SAMPLER_ESTIMATE_H
#define PROFILER_SAMPLER_ESTIMATE_H

#include <glib.h>

constexpr size_t BURST_MAX_PASSES = 12;

/* One execution of a shift loop, from its first iteration to its last. */
struct pass {
    double shifted_bytes, offset_bytes;
};

/* Consecutive passes that were traced after one sample. */
struct burst {
    bool is_short;  /* The passes have too few iterations to be measured. */
    double loop_ns; /* The CPU time that had been attributed to the loop before the burst. */
    struct pass passes[BURST_MAX_PASSES];
    size_t pass_count; /* 0 if tracing failed. */
    /* The number of elements by which the array has moved since the last burst; 0 if unknown. */
    size_t displacement;
    size_t distance;    /* The number of elements by which one pass moved it; 0 if unknown. */
    double timed_bytes; /* The part of the passes that was timed. */
    double timed_ns;    /* The CPU time for `timed_bytes`, less `trap_ns` for each trap. */
    double trap_ns;     /* The CPU time that one trap adds to the thread. */
};

/*
 * Returns a new array of struct shift_group for a loop that ran for `loop_ns` in total. `bursts` is
 * an array of struct burst in chronological order. If they are too few or too short, the result is
 * one group whose `count` and sizes are NaN.
 */
GArray *estimate_shift_groups(const GArray *bursts, double loop_ns, size_t elem_size,
                              bool is_insert);

#endif
