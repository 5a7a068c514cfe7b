/*
 * For allocation patterns in which malloc reuses pages between rounds, a pool must cause at
 * most 3 times as many page faults as malloc, plus STARTUP_FAULT_COUNT.
 */
#include "../../bench/standalone/pool_patterns.h"
#include "check.h"

#include <sys/prctl.h>

constexpr int KB = 1000;
constexpr int MB = 1000 * KB;
constexpr int STARTUP_FAULT_COUNT = 100; /* Page faults for code and initial pool chunks. */

static bool has_failed;

static void check_pool_page_fault_count(const struct pool_pattern *pattern,
                                        struct pattern_options options)
{
    const long malloc_fault_count = measure_pattern(pattern, options).page_fault_count;
    options.uses_pool = true;
    const long pool_fault_count = measure_pattern(pattern, options).page_fault_count;
    if (pool_fault_count <= 3 * malloc_fault_count + STARTUP_FAULT_COUNT)
        return;
    has_failed = true;
    (void)fprintf(stderr,
                  "%s, ages_heap %d, %zu x %zu temporary bytes, %zu retained: "
                  "%ld page faults in a pool, %ld on malloc\n",
                  options.policy, options.ages_heap, pattern->temporary_count,
                  pattern->temporary_bytes, pattern->retained_bytes, pool_fault_count,
                  malloc_fault_count);
}

int main(void)
{
    static const struct pool_pattern patterns[] = {
        /* These patterns share one pool, and alternate temporary arrays with retained arrays. */
        {100, 1, 100 * KB, KB},
        {40, 1, MB, 20 * KB},
        {30, 8, 200 * KB, 20 * KB},
        {16, 1, 4 * MB, 100 * KB},
        {200, 1, MB, 20 * KB, 3},
        /* These patterns create a new pool for each round. */
        {200, 3, 20 * KB},
        {40, 1000, 200},
        {20, 100, 20 * KB},
        {16, 2, 2 * MB},
    };
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* Makes each page fault map one base page. */
    for (size_t i = 0; i < ARRAY_LENGTH(patterns); i++) {
        check_pool_page_fault_count(&patterns[i],
                                    (struct pattern_options){"tuned", .ages_heap = false});
        check_pool_page_fault_count(&patterns[i],
                                    (struct pattern_options){"doubling", .ages_heap = false});
        check_pool_page_fault_count(&patterns[i],
                                    (struct pattern_options){"cpython", .ages_heap = true});
    }
    return has_failed;
}
