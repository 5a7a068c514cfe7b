#ifndef STANDALONE_POOL_BENCHMARK_H
#define STANDALONE_POOL_BENCHMARK_H

/*
 * Prints a table of CPU time in a pool divided by CPU time on malloc, for several allocation
 * patterns. Call it before any large allocation, because its child processes inherit the heap.
 */
void run_pool_benchmark(void);

#endif
