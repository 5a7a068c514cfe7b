/* Tracks the heap size, in order to identify the arrays that were live at its peak. */
#ifndef PROFILER_PRELOAD_HEAP_PEAK_H
#define PROFILER_PRELOAD_HEAP_PEAK_H

#include "profiler/preload/runtime.h"

/*
 * The sequence number of the last peak that this process reached. A block with a different
 * `peak_epoch` was live at that peak.
 */
extern uint16_t heap_peak_epoch;

/* Adds `delta_bytes`, which may be negative, to the heap size, and records any new peak. */
void heap_peak_add_bytes(int64_t delta_bytes);

/* Adds `array_count` to `node->count_at_peak`, unless another process has set a later peak. */
void heap_peak_add_live_arrays(struct log_node *node, uint64_t array_count);

#endif
