/*
 * Detects growth by allocate, copy and free. When a block is freed, the thread's recent, larger
 * allocations are searched for one that contains its elements.
 */
#ifndef PROFILER_PRELOAD_COPY_DETECTION_H
#define PROFILER_PRELOAD_COPY_DETECTION_H

#include "profiler/preload/fill_pattern.h"

/*
 * A recent allocation that may be the destination of a copy. The deadlines are values of
 * `allocator_call_count`.
 */
struct copy_candidate {
    char *address;
    size_t requested_bytes;
    uint32_t block_id;
    uint64_t unrelated_deadline; /* The deadline for matching a block from an unrelated stack. */
    uint64_t deadline;           /* The deadline for matching a block from a related stack. */
    /*
     * The monotonic time at the start of the malloc call, plus the profiler's overhead; 0 if the
     * call is not timed.
     */
    uint64_t start_ns;
};

/* The number of allocations and frees that the calling thread has made. */
extern THREAD_LOCAL uint64_t allocator_call_count;

/* Once `allocator_call_count` exceeds this value, free skips the search for a copy destination. */
extern THREAD_LOCAL uint64_t max_copy_deadline;

/*
 * Registers the new `block` as a struct copy_candidate. `start_ns` is as in struct copy_candidate.
 */
void copy_detection_add_candidate(const struct block_info *block, uint32_t block_id,
                                  uint64_t start_ns);

/* Returns whether the newest or the long-lived candidate is timed, and has not expired. */
bool copy_detection_has_timed_candidate(void);

struct copy_match {
    struct copy_candidate destination; /* `block_id` is 0 if there is no match. */
    bool is_confident; /* Whether to set FRAME_GROWS_BY_COPY on the destination's call stack. */
    int score;         /* The amount to add to the resize site's `copy_score`. */
};

/*
 * Searches for the block that `old_block`, which is being freed, was copied to. On a match, the
 * destination's shadow entry is locked, and the caller must unlock it with block_table_set_entry.
 */
struct copy_match copy_detection_find_destination(const struct block_info *old_block,
                                                  struct block_usage old_usage);

#endif
