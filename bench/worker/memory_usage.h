/* Reads the worker's memory usage without stdio, whose allocations would change the heap. */
#ifndef WORKER_MEMORY_USAGE_H
#define WORKER_MEMORY_USAGE_H

#include <stddef.h>

/* Returns the peak resident set size in bytes, or 0 if /proc does not provide it. */
size_t read_peak_rss_bytes(void);

/*
 * Returns the total bytes of glibc's live blocks and of all mappings except glibc's heap and the
 * stack. Only the difference between two results is meaningful, and only with glibc's tcache
 * disabled. Returns 0 if /proc does not provide the sizes, or if malloc is not glibc's.
 */
size_t read_allocated_bytes(void);

#endif
