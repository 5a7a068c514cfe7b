/* The lifecycle of a profiled process: initialization, fork and termination. */
#ifndef PROFILER_PRELOAD_PROCESS_H
#define PROFILER_PRELOAD_PROCESS_H

#include "profiler/preload/runtime.h"

/*
 * True once initialization has succeeded. Reading it, unlike calling process_is_profiled, does not
 * initialize the profiler.
 */
extern bool process_is_profiling_active;

/*
 * Initializes the profiler, unless that was attempted before or `environ` is not yet set. Returns
 * whether this call started profiling. Preserves errno.
 */
bool process_try_init_profiler(void);

/*
 * Returns whether this process is profiled. Initializes the profiler on demand, because the
 * constructors of other libraries run, and allocate, before the profiler's constructor.
 */
static inline bool process_is_profiled(void)
{
    return LIKELY(process_is_profiling_active) || process_try_init_profiler();
}

/* Returns the loaded object that contains `address`, or NULL. */
const struct link_map *process_find_loaded_object(void *address);

/* Records the final usage of live blocks. Async-signal-safe; does nothing in a vfork child. */
void process_record_live_blocks(void);

/* Like process_record_live_blocks, but also records the process's CPU time and peak RSS. */
void process_record_termination(void);

#endif
