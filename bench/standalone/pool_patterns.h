/*
 * Allocation patterns that are worst cases for a pool. A pattern runs either on small arrays in a
 * pool or on flat arrays on malloc. api-benchmark measures the patterns' CPU time, and
 * pool_pattern_test counts their page faults.
 */
#ifndef STANDALONE_POOL_PATTERNS_H
#define STANDALONE_POOL_PATTERNS_H

#include <stddef.h>

struct pool_pattern {
    size_t round_count;
    /* Each round fills `temporary_count` arrays by appends, and then frees them all. */
    size_t temporary_count, temporary_bytes;
    /*
     * If nonzero, all rounds share one pool, and each round ends by filling an array of
     * `retained_bytes` that outlives the round. If 0, each round creates and frees its own pool.
     */
    size_t retained_bytes;
    size_t retained_lifetime; /* A retained array is freed after this many rounds; never if 0. */
};

struct pattern_options {
    const char *policy;
    bool uses_pool;
    bool ages_heap; /* Whether to free a 30 MiB block first, raising glibc's trim threshold. */
};

struct pattern_cost {
    double cpu_seconds;
    long page_fault_count;
};

/* Runs `pattern` in a child process, and returns its cost. Aborts on any failure. */
struct pattern_cost measure_pattern(const struct pool_pattern *pattern,
                                    struct pattern_options options);

#endif
