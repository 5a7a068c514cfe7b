/*
 * The profiler's system calls. A seccomp filter may kill the process for any of them, so every
 * call goes through TRY_SYSCALL, which skips denied calls, and every caller has a fallback.
 */
#ifndef PROFILER_PRELOAD_SYSCALLS_H
#define PROFILER_PRELOAD_SYSCALLS_H

#include "profiler/preload_config.h"

/* The system calls that the profiler must not make, as a mask of SYSCALL_BIT. */
extern uint32_t syscalls_denied_mask;

/* The number of seccomp filters that `syscalls_denied_mask` covers. */
extern uint32_t syscalls_filter_count;

/*
 * Initializes `syscalls_denied_mask` and `syscalls_filter_count` from `config`. If the process has
 * more seccomp filters than `config.filter_count`, treats every system call as denied.
 */
void syscalls_inherit_filters(struct preload_config config);

/* Returns whether all calls in `mask`, a mask of SYSCALL_BIT, are allowed. */
static inline bool syscalls_are_allowed(uint32_t mask)
{
    return !(__atomic_load_n(&syscalls_denied_mask, __ATOMIC_ACQUIRE) & mask);
}

/* Returns the kernel's SYS_ number for `call`. */
long syscalls_get_number(enum profiler_syscall call);

/*
 * Makes the system call `call` with `arguments`, and returns its result or a negated error number.
 * Returns -ENOSYS if `call` is denied. Preserves errno.
 */
long try_syscall(enum profiler_syscall call, const long arguments[static 6]);

#define TRY_SYSCALL(name, ...) try_syscall(SYSCALL_##name, (const long[6]){__VA_ARGS__})

/*
 * Calls `visit` on each line of the file at `path`, truncated to 255 bytes, until `visit` returns
 * false. Returns false if `path` cannot be opened, or a seccomp filter denies read or close.
 */
bool syscalls_read_lines(const char *path, bool (*visit)(const char *line, void *user_data),
                         void *user_data);

#endif
