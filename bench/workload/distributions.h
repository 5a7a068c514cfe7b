/*
 * The random size distributions of the application workloads. They use only integer arithmetic, so
 * that results are identical on every machine. Baselines store these workloads' counters, so the
 * generated sequences must never change. Valid C and C++.
 */
#ifndef WORKLOAD_DISTRIBUTIONS_H
#define WORKLOAD_DISTRIBUTIONS_H

#include "../util/random.h"

#include <grow/policy.h>

/* The default `n`, or total element count, of each application workload. */
enum {
    TREE_ELEMENT_COUNT = 300000,
    SCRATCH_ELEMENT_COUNT = 1000000,
    STRINGS_ELEMENT_COUNT = 2000000,
    INDEX_ELEMENT_COUNT = 1000000,
    COLUMNS_ELEMENT_COUNT = 4000000,
};

enum { TABLE_COLUMN_COUNT = 12 };

/* Samples the distribution of list lengths in the syntax trees of CPython's standard library. */
static inline size_t draw_node_length(struct rng *rng)
{
    static const struct {
        size_t weight; /* The frequency per 100,000 lists. */
        size_t min_length, max_length;
    } bins[] = {{44170, 0, 0}, {39326, 1, 1}, {9852, 2, 2},   {3048, 3, 3},
                {1339, 4, 4},  {1625, 5, 8},  {441, 9, 16},   {120, 17, 32},
                {53, 33, 64},  {17, 65, 128}, {10, 129, 1024}};
    size_t bin = 0;
    for (size_t sample = rng_draw_uniform(rng, 100000); sample >= bins[bin].weight; bin++)
        sample -= bins[bin].weight;
    if (bins[bin].min_length == bins[bin].max_length)
        return bins[bin].min_length;
    return rng_draw_zipf(rng, bins[bin].min_length, bins[bin].max_length);
}

/*
 * Returns an array length from a log-normal distribution: 2^x, where x has mean 3 and standard
 * deviation 2.5. One sample in 400 exceeds 1,000.
 */
static inline size_t draw_scratch_length(struct rng *rng)
{
    const uint64_t one = 1 << 16;      /* 1.0 in 16-bit fixed point. */
    const uint64_t exponent_bias = 12; /* Keeps the exponent non-negative. */

    /* The sum of 12 uniform samples is nearly normal, with mean 6 and standard deviation 1. */
    uint64_t sum = 0;
    for (int i = 0; i < 12; i++)
        sum += rng_draw_uniform(rng, (size_t)one);
    const uint64_t exponent = sum * 5 / 2, fraction = exponent % one;

    /* This quadratic approximates 2^fraction within 0.3%. */
    const uint64_t mantissa = one + fraction * (43024 + fraction * 22512 / one) / one;
    const uint64_t length = (mantissa << exponent / one) >> exponent_bias;
    return grow_max(1, (size_t)((length + one / 2) / one));
}

static inline size_t draw_string_piece_count(struct rng *rng)
{
    return 2 + rng_draw_uniform(rng, 5);
}

static inline size_t draw_string_piece_length(struct rng *rng)
{
    return 1 + rng_draw_uniform(rng, 24);
}

static inline size_t get_index_array_count(size_t element_count)
{
    return grow_min(1 + element_count / 20, 1000000);
}

/*
 * Returns an array index below `array_count`, with Zipf-distributed frequencies. Multiplying the
 * rank by a prime scatters the frequent keys, which are not adjacent in a real index.
 */
static inline size_t draw_zipf_array_index(struct rng *rng, size_t array_count)
{
    return (size_t)(rng_draw_zipf(rng, 1, array_count) * UINT64_C(2654435761) % array_count);
}

/* Returns a row count for which one table holds at most about half of `element_count`. */
static inline size_t draw_table_row_count(struct rng *rng, size_t element_count)
{
    const size_t max_row_count = grow_min(1 + element_count / TABLE_COLUMN_COUNT / 2, 1000000);
    return rng_draw_zipf(rng, grow_min(2000, 1 + max_row_count / 8), max_row_count);
}

#endif
