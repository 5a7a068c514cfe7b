/* The interface of growbench-heap.so, a preloaded library that counts calls to the allocator. */
#ifndef WORKER_HEAP_TRACKER_H
#define WORKER_HEAP_TRACKER_H

#include <stddef.h>

struct heap_usage {
    size_t requested_bytes;
    size_t usable_bytes; /* Includes the allocator's rounding, as malloc_usable_size() does. */
};

struct heap_tracker {
    /* Resets the other fields and starts counting. Blocks allocated earlier are not tracked. */
    void (*start_tracking)(void);
    void (*stop_tracking)(void);

    /* Counts memory outside the heap as heap memory. `bytes` is negative for a release. */
    void (*add_external_bytes)(ptrdiff_t bytes);

    size_t call_count;
    struct heap_usage current, peak;

    /* Optional; set it after start_tracking(). It is called for blocks, but not for mappings. */
    void (*block_callback)(void *user_data, const void *block, size_t bytes, bool is_freed);
    void *user_data;
};

/* The name of the library's struct heap_tracker. The workers of older builds look it up too. */
#define HEAP_TRACKER_SYMBOL "growbench_heap_watch"

#endif
