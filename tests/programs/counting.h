/* Helpers for test programs that print their own exact counts, to compare with their profiles. */
#ifndef COUNTING_H
#define COUNTING_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

/* The expected values of a call site's `arrays`, `reallocs` and `wasted_bytes` columns. */
struct expected_counts {
    size_t array_count, resize_count, wasted_bytes;
};

/* Advances `seed`, and returns a pseudorandom integer in [0, `limit`). */
static inline size_t draw_uniform(uint64_t *seed, size_t limit)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (size_t)(*seed >> 33) % limit;
}

/* Returns a pseudorandom array length in [1, 1024], skewed toward short lengths. */
static inline size_t generate_random_length(uint64_t *seed)
{
    return 1 + draw_uniform(seed, (size_t)2 << draw_uniform(seed, 10));
}

/* Prints `stack_pattern`, a regular expression for a call stack, and `counts` as a CSV row. */
static inline void print_expected_counts(const char *stack_pattern, struct expected_counts counts)
{
    printf("%s,%zu,%zu,%zu\n", stack_pattern, counts.array_count, counts.resize_count,
           counts.wasted_bytes);
    (void)fflush(stdout);
}

/* Returns `block`, and prevents the compiler from eliminating its allocation or writes to it. */
static inline void *escape_pointer(void *block)
{
    __asm__ volatile("" : : "r"(block) : "memory");
    return block;
}

#endif
