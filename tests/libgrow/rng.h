/* A deterministic linear congruential generator for libgrow's tests. */
#ifndef LIBGROW_TEST_RNG_H
#define LIBGROW_TEST_RNG_H

#include <stddef.h>
#include <stdint.h>

/* Advances `*state`, and returns a pseudorandom number in [0, `limit`). */
static inline size_t generate_number_below(uint64_t *state, size_t limit)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (size_t)(*state >> 33) % limit;
}

#endif
