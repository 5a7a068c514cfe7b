/* Memory for the worker's own use. It bypasses malloc, whose state is part of the measurement. */
#ifndef WORKER_SCRATCH_H
#define WORKER_SCRATCH_H

#include <stddef.h>

/* Returns `bytes` of zeroed, prefaulted memory. `bytes` may be 0. Exits the worker on failure. */
void *scratch_allocate(size_t bytes);

/* Unmaps `block`. `bytes` must be the value that was passed to scratch_allocate(). */
void scratch_free(void *block, size_t bytes);

#endif
