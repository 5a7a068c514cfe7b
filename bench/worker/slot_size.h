/*
 * Measures a container's slot size: the bytes that it allocates per unit of capacity. The slot size
 * differs from sizeof(ITEM) if the container wraps, boxes or narrows its elements. The probe runs
 * in a child process, so that it cannot change the container's pools or hit its limits in the
 * worker.
 */
#ifndef WORKER_SLOT_SIZE_H
#define WORKER_SLOT_SIZE_H

#include "worker/config.h"
#include "worker/heap_tracker.h"

#include <sys/types.h>

struct slot_probe {
    pid_t child;
    size_t *slot_sizes; /* Shared memory, with one result for each range of element values. */
};

/* Forks the probe; call it before the subject runs. `tracker` is NULL without growbench-heap.so. */
struct slot_probe slot_probe_start(const struct worker_config *config,
                                   struct heap_tracker *tracker);

/* Waits for the child process of `probe`. Returns the slot size in bytes, or 0 if it is unknown. */
size_t slot_probe_wait_for_result(const struct slot_probe *probe);

#endif
