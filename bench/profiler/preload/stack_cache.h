/*
 * A set-associative cache of unwinding results, keyed by return address and stack pointer. An entry
 * stores the stack offsets at which an earlier unwind found its return addresses. If those offsets
 * still hold the same addresses, the call stack is the same, and no unwinding is needed.
 *
 * Threads share the cache without locks. A torn entry fails its checksum, and computing a checksum
 * reads only stack memory that is verified to be readable.
 */
#ifndef PROFILER_PRELOAD_STACK_CACHE_H
#define PROFILER_PRELOAD_STACK_CACHE_H

#include "profiler/preload/unwinder.h"

constexpr int STACK_CACHE_SET_BITS = 11;
constexpr int STACK_CACHE_WAY_COUNT = 2;

struct unwind_result {
    uint32_t stack_id : LOG_NODE_ID_BITS;
    uint32_t is_complete : 1;    /* Unwinding did not stop early. */
    uint32_t is_over_budget : 1; /* Allocations from this stack are sampled. */
    uint32_t step_count : 5;     /* The number of frames, minus 1. */
};

struct stack_cache_entry {
    alignas(64) uint64_t checksum; /* 0 if the entry is empty. */
    struct unwind_result result;
    /* The distance in words from the first frame's sp up to the sp of each later frame. */
    uint16_t sp_offsets[LOG_MAX_STACK_DEPTH];
};

extern struct stack_cache_entry stack_cache[1 << STACK_CACHE_SET_BITS][STACK_CACHE_WAY_COUNT];

/* Returns the STACK_CACHE_WAY_COUNT entries that `caller` maps to. */
static inline struct stack_cache_entry *stack_cache_get_set(const struct frame_registers *caller)
{
    const uint64_t hash = (caller->return_address + (caller->sp << 17)) * HASH_MULTIPLIER;
    return stack_cache[hash >> (64 - STACK_CACHE_SET_BITS)];
}

/*
 * Returns a nonzero hash of `caller`, `result` and the return addresses that are now at
 * `sp_offsets`. Returns 0 if any offset is outside the readable part of the stack.
 */
static inline uint64_t stack_cache_compute_checksum(const struct frame_registers *caller,
                                                    const uint16_t *sp_offsets,
                                                    struct unwind_result result)
{
    const size_t readable_word_count = unwinder_count_readable_words(caller);
    const uintptr_t *stack_words = (const uintptr_t *)caller->sp;
    uint64_t checksum = (caller->return_address ^ caller->sp << 17) * HASH_MULTIPLIER +
                        result.stack_id + ((uint64_t)result.is_complete << 30) +
                        ((uint64_t)result.is_over_budget << 29);
    for (size_t i = 0; i < result.step_count && i < LOG_MAX_STACK_DEPTH; i++) {
        const size_t sp_offset = __atomic_load_n(&sp_offsets[i], __ATOMIC_RELAXED);
        if (sp_offset - 1 >= readable_word_count)
            return 0;
        checksum = (checksum << 23 | checksum >> 41) + stack_words[sp_offset - 1] * HASH_MULTIPLIER;
    }
    return checksum | 1;
}

/* Returns the cached result for the current call stack, or a zeroed result on a cache miss. */
static inline struct unwind_result stack_cache_find_result(const struct frame_registers *caller)
{
    const struct stack_cache_entry *set = stack_cache_get_set(caller);
    for (size_t i = 0; i < STACK_CACHE_WAY_COUNT; i++) {
        struct unwind_result result;
        __atomic_load(&set[i].result, &result, __ATOMIC_RELAXED);
        const uint64_t checksum = stack_cache_compute_checksum(caller, set[i].sp_offsets, result);
        if (checksum && checksum == ATOMIC_LOAD(set[i].checksum))
            return result;
    }
    return (struct unwind_result){};
}

/*
 * Sets `entry->checksum`, and copies `entry` into the cache set of `caller`. Stores nothing if any
 * of `entry->sp_offsets` is outside the readable part of the stack.
 */
void stack_cache_insert_entry(const struct frame_registers *caller,
                              struct stack_cache_entry *entry);

/* Invalidates all entries. */
void stack_cache_clear(void);

#endif
