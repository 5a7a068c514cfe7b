/*
 * The per-process and per-thread state of growbench-record.so. The library runs inside an arbitrary
 * program, so it must never call malloc, keep a file descriptor open or change errno.
 */
#ifndef PROFILER_PRELOAD_RUNTIME_H
#define PROFILER_PRELOAD_RUNTIME_H

#include "profiler/log.h"
#include "profiler/preload/intrinsics.h"
#include "profiler/preload/real_functions.h"
#include "profiler/preload/syscalls.h"

#include <sys/param.h>
#include <sys/single_threaded.h>
#include <time.h>

/* The multiplier for Fibonacci hashing: 2^64 divided by the golden ratio. */
#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/*
 * Reduces `bytes` to LOG_SIZE_BITS bits. It is a macro because assigning a function's result to a
 * bit-field triggers -Wconversion.
 */
#define TRUNCATE_SIZE(bytes) ((bytes) % (UINT64_C(1) << LOG_SIZE_BITS))

struct profiler_runtime {
    struct log *log; /* NULL if the log is not attached. */
    size_t page_bytes;
    uint32_t shm_id;
    bool locks_new_mappings; /* The program has called mlockall(MCL_FUTURE). */
    uint8_t fork_generation; /* The number of forks between the last exec and this process. */
};

extern struct profiler_runtime runtime;

/* Returns the calling thread's shard index. Threads are assigned shards round-robin. */
uint32_t runtime_get_shard_index(void);

/* Increments `fork_generation` in a child process, and resets the calling thread's shard index. */
void runtime_reset_after_fork(void);

/* The activity slot of the calling thread's shard, or NULL before the first use. */
extern THREAD_LOCAL struct log_activity *runtime_thread_activity;

/* Publishes `state`, an ACTIVITY_ constant, for the overhead sampler in growbench. */
static inline void runtime_set_activity(uint32_t state)
{
    if (!LIKELY(runtime_thread_activity))
        runtime_thread_activity = &runtime.log->activities[runtime_get_shard_index()];
    runtime_thread_activity->state = state;
}

/* Runs `statement`, which would also run without the profiler, without counting it as overhead. */
#define RUN_AS_PROGRAM(statement)                \
    do {                                         \
        runtime_set_activity(ACTIVITY_PROGRAM);  \
        statement;                               \
        runtime_set_activity(ACTIVITY_PROFILER); \
    } while (0)

/* Returns 32 bits from a thread-local linear congruential generator. */
uint32_t runtime_generate_random_u32(void);

/*
 * Returns whether `address` is readable, at the cost of a system call. If a seccomp filter denies
 * the call, returns true for every address above the first page.
 */
bool runtime_is_address_readable(const void *address);

/* Returns the monotonic time in nanoseconds, or 0 if the clock cannot be read. */
static inline uint64_t runtime_get_time_ns(void)
{
    if (!syscalls_are_allowed(SYSCALL_BIT(clock_gettime)))
        return 0;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#endif
