#include "pool_benchmark.h"

#include "pool_patterns.h"

#include <stdio.h>
#include <stdlib.h>

constexpr int PAIR_COUNT = 5;
constexpr int KB = 1000;
constexpr int MB = 1000 * KB;

static int compare_doubles(const void *left, const void *right)
{
    const double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

/*
 * Returns the median of pool CPU time / malloc CPU time for `pattern`, over PAIR_COUNT pairs of
 * processes.
 */
static double measure_pool_to_malloc_time_ratio(const struct pool_pattern *pattern, bool ages_heap)
{
    double ratios[PAIR_COUNT];
    for (size_t i = 0; i < PAIR_COUNT; i++) {
        struct pattern_options options = {.policy = "tuned", .ages_heap = ages_heap};
        const struct pattern_cost malloc_cost = measure_pattern(pattern, options);
        options.uses_pool = true;
        const struct pattern_cost pool_cost = measure_pattern(pattern, options);
        ratios[i] = pool_cost.cpu_seconds / malloc_cost.cpu_seconds;
    }
    qsort(ratios, PAIR_COUNT, sizeof ratios[0], compare_doubles);
    return ratios[PAIR_COUNT / 2];
}

void run_pool_benchmark(void)
{
    static const struct pool_pattern patterns[] = {
        /* All rounds share one pool. */
        {1000, 1, 100 * KB, KB},
        {200, 1, MB, 20 * KB},
        {200, 1, MB, 20 * KB, 3},
        {50, 1, 8 * MB, 200 * KB},
        {12, 1, 24 * MB, 2 * MB},
        /* Each round creates a new pool. */
        {200000, 1, 24},
        {100000, 3, 24},
        {5000, 3, 20 * KB},
        {200, 1000, 200},
        {50, 100, 20 * KB},
        {20, 10, 4 * MB},
    };
    printf("tuned, CPU time in a pool / on malloc\n%-10s%8s%8s%17s%16s%10s%10s%11s\n", "pool",
           "rounds", "arrays", "temporary bytes", "retained bytes", "lifetime", "new heap",
           "aged heap");
    for (size_t i = 0; i < sizeof patterns / sizeof patterns[0]; i++) {
        const struct pool_pattern *pattern = &patterns[i];
        const double new_heap_ratio = measure_pool_to_malloc_time_ratio(pattern, false),
                     aged_heap_ratio = measure_pool_to_malloc_time_ratio(pattern, true);
        printf("%-10s%8zu%8zu%17zu%16zu%10zu%10.2f%11.2f\n",
               pattern->retained_bytes ? "one" : "per round", pattern->round_count,
               pattern->temporary_count, pattern->temporary_bytes, pattern->retained_bytes,
               pattern->retained_lifetime, new_heap_ratio, aged_heap_ratio);
    }
    printf("\n");
}
