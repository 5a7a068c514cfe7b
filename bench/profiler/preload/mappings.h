/* Allocates memory for the profiler's tables with mmap, outside the program's heap. */
#ifndef PROFILER_PRELOAD_MAPPINGS_H
#define PROFILER_PRELOAD_MAPPINGS_H

#include <stddef.h>
#include <sys/mman.h>

constexpr int PRIVATE_MAP_FLAGS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

/* Returns `bytes` of zeroed memory whose pages become resident when written, or NULL on failure. */
void *allocate_profiler_mapping(size_t bytes);

/* Maps a fallback arena, which allocate_profiler_mapping uses once a seccomp filter denies mmap. */
void mappings_reserve_arena(void);

/*
 * Excludes the `bytes` at `start` from core dumps. Sets the VmFlags `dd` and `rr`, which identify a
 * profiler mapping in /proc/self/smaps.
 */
void mark_profiler_mapping(void *start, size_t bytes);

#endif
