/* A seeded pseudorandom number generator with platform-independent output. Valid C and C++. */
#ifndef UTIL_RANDOM_H
#define UTIL_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Knuth's 64-bit linear congruential generator. Baselines depend on its exact output. */
struct rng {
    uint64_t state;
};

/* Advances `rng` and returns the new state. The high bits have the best statistical quality. */
static inline uint64_t rng_advance_state(struct rng *rng)
{
    rng->state = rng->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return rng->state;
}

/* Returns a uniform integer in [0, `limit`), for a `limit` up to 2^32. */
static inline size_t rng_draw_uniform(struct rng *rng, size_t limit)
{
    return (size_t)((rng_advance_state(rng) >> 32) * limit >> 32);
}

/* Returns an integer in [`min`, `max`], with a probability proportional to its reciprocal. */
static inline size_t rng_draw_zipf(struct rng *rng, size_t min, size_t max)
{
    const size_t octave_count = 64 - (size_t)__builtin_clzll(max / min);
    for (;;) {
        const size_t octave_start = min << rng_draw_uniform(rng, octave_count);
        const size_t value = octave_start + rng_draw_uniform(rng, octave_start);
        if (value <= max && rng_draw_uniform(rng, value) < octave_start)
            return value;
    }
}

#endif
