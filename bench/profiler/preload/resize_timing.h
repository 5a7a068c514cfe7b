/*
 * Times every resize of a block of LOG_LARGE_BLOCK_BYTES or more, and a random sample of the other
 * resizes.
 */
#ifndef PROFILER_PRELOAD_RESIZE_TIMING_H
#define PROFILER_PRELOAD_RESIZE_TIMING_H

#include "profiler/preload/runtime.h"

/* Returns the current time in nanoseconds, or 0 if this resize of `bytes` is not to be timed. */
uint64_t start_resize_timer(size_t bytes);

/* Returns the nanoseconds since `start_ns`, minus the cost of one clock read. */
uint64_t timing_get_elapsed_ns(uint64_t start_ns);

/*
 * Adds a resize of a block of `old_bytes` that took `elapsed_ns` to the totals of the resize site
 * `call_site_id`. Does nothing if `call_site_id` is 0.
 */
void timing_record_resize(uint32_t call_site_id, size_t old_bytes, uint64_t elapsed_ns);

/*
 * Adds a growth by copy to the `copy_speed_histogram` of the resize site `call_site_id`. Does
 * nothing if `call_site_id` is 0, or `copied_bytes` is outside MIN_COPIED_BYTES to
 * MAX_COPIED_BYTES. `elapsed_ns` is the time from the new block's malloc to the old block's free.
 */
void timing_record_copy(uint32_t call_site_id, size_t copied_bytes, uint64_t elapsed_ns);

#endif
