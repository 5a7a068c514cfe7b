/*
 * The preload config: an environment variable that passes the log's ID and the seccomp state to a
 * new program. The value has a fixed width, so that a process can update it in place.
 */
#ifndef PROFILER_PRELOAD_CONFIG_H
#define PROFILER_PRELOAD_CONFIG_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PRELOAD_CONFIG_VARIABLE "GROWBENCH_RECORD"
#define SECCOMP_FILTER_COUNT_KEY "Seccomp_filters:" /* A key in /proc/self/status. */

/*
 * The system calls that the profiler makes, and those that it only checks against the program's
 * seccomp filters.
 */
// clang-format off
#define FOR_EACH_PROFILER_SYSCALL(X)                                                             \
    X(mincore) X(rt_sigprocmask) X(mmap) X(munmap) X(mremap) X(madvise) X(mprotect)              \
    X(sched_yield) X(getpid) X(geteuid) X(faccessat) X(getcwd) X(readlinkat) X(prlimit64)        \
    X(openat) X(read) X(close) X(shmat) X(shmdt) X(shmctl) X(mlock2) X(munlock) X(munlockall)    \
    X(rt_sigaction) X(rt_sigreturn) X(kill) X(clock_gettime) X(vfork) X(getuid) X(getgid) X(getegid) \
    X(getrusage)
// clang-format on

#define SYSCALL_ENUMERATOR(name) SYSCALL_##name,
enum profiler_syscall { FOR_EACH_PROFILER_SYSCALL(SYSCALL_ENUMERATOR) PROFILER_SYSCALL_COUNT };

#define SYSCALL_BIT(name) (UINT32_C(1) << SYSCALL_##name)
static_assert(PROFILER_SYSCALL_COUNT <= 32, "denied_syscalls needs one bit for each system call");

struct preload_config {
    uint32_t shm_id; /* The ID of the log's System V shared memory segment. */
    /*
     * The index in the log's `files` whose `unacknowledged_start_count` the new program decrements,
     * or LOG_MAX_FILES for none.
     */
    uint32_t started_file_index;
    uint32_t filter_count;    /* The number of seccomp filters that `denied_syscalls` covers. */
    uint32_t denied_syscalls; /* A mask of SYSCALL_BIT. */
};

constexpr size_t PRELOAD_CONFIG_FIELD_BYTES = sizeof "00000000";
constexpr size_t PRELOAD_CONFIG_VALUE_BYTES = 4 * PRELOAD_CONFIG_FIELD_BYTES;

/* Writes `config` to `value` as comma-separated hexadecimal fields. */
static inline void preload_config_format(struct preload_config config,
                                         char value[static PRELOAD_CONFIG_VALUE_BYTES])
{
    (void)snprintf(value, PRELOAD_CONFIG_VALUE_BYTES, "%08x,%08x,%08x,%08x", config.shm_id,
                   config.started_file_index, config.filter_count, config.denied_syscalls);
}

/*
 * Parses `value` into `config`. Returns false if `value` is NULL or its length is not
 * PRELOAD_CONFIG_VALUE_BYTES - 1.
 */
static inline bool preload_config_parse(const char *value, struct preload_config *config)
{
    uint32_t fields[4];
    if (!value || strlen(value) != PRELOAD_CONFIG_VALUE_BYTES - 1)
        return false;
    for (size_t i = 0; i < 4; i++)
        fields[i] = (uint32_t)strtoul(value + i * PRELOAD_CONFIG_FIELD_BYTES, nullptr, 16);
    *config = (struct preload_config){.shm_id = fields[0],
                                      .started_file_index = fields[1],
                                      .filter_count = fields[2],
                                      .denied_syscalls = fields[3]};
    return true;
}

#endif
