/* The environment variables of a worker process. */
#ifndef DRIVER_RUNNER_ENVIRONMENT_H
#define DRIVER_RUNNER_ENVIRONMENT_H

#include "subjects/catalog.h"

/*
 * Returns a new minimal environment that selects `allocator`, so that the user's other variables
 * cannot affect a measurement. If `tracks_heap`, it also preloads growbench-heap.so, and disables
 * glibc's tcache, whose freed blocks would count as live. Thread-safe.
 */
char **build_worker_environment(const struct allocator *allocator, bool tracks_heap);

#endif
