#ifndef WORKER_ALLOCATOR_CHECK_H
#define WORKER_ALLOCATOR_CHECK_H

#include "subjects/catalog.h"

/* Returns the path of the shared library that provides malloc, or NULL if it cannot be found. */
const char *find_malloc_library(void);

/*
 * Verifies that `expected` provides malloc, and disables huge pages if `expected` requires that.
 * Skips the case if this machine does not support `expected`. Exits with an error if another
 * allocator is preloaded.
 */
void require_allocator(const struct allocator *expected);

#endif
