#include "profiler/preload/syscalls.h"

#include "profiler/preload/real_functions.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>

#ifndef SYS_vfork
#define SYS_vfork SYS_clone
#endif

uint32_t syscalls_denied_mask, syscalls_filter_count;

long syscalls_get_number(enum profiler_syscall call)
{
#define GET_SYSCALL_NUMBER(name) SYS_##name,
    static const long numbers[] = {FOR_EACH_PROFILER_SYSCALL(GET_SYSCALL_NUMBER)};
    return numbers[call];
}

long try_syscall(enum profiler_syscall call, const long arguments[static 6])
{
    if (!syscalls_are_allowed(UINT32_C(1) << call))
        return -ENOSYS;
    const int saved_errno = errno;
    long result = REAL(syscall)(syscalls_get_number(call), arguments[0], arguments[1], arguments[2],
                                arguments[3], arguments[4], arguments[5]);
    if (result == -1)
        result = -errno;
    errno = saved_errno;
    return result;
}

bool syscalls_read_lines(const char *path, bool (*visit)(const char *line, void *user_data),
                         void *user_data)
{
    if (!syscalls_are_allowed(SYSCALL_BIT(read) | SYSCALL_BIT(close)))
        return false;
    const long fd = TRY_SYSCALL(openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    char buffer[2048], line[256];
    size_t line_length = 0;
    bool should_continue = true;
    while (should_continue) {
        const long read_bytes = TRY_SYSCALL(read, fd, (long)buffer, sizeof buffer);
        if (read_bytes <= 0)
            break;
        for (long i = 0; should_continue && i < read_bytes; i++) {
            if (buffer[i] == '\n') {
                line[line_length] = '\0';
                line_length = 0;
                should_continue = visit(line, user_data);
            } else if (line_length < sizeof line - 1) {
                line[line_length++] = buffer[i];
            }
        }
    }
    TRY_SYSCALL(close, fd);
    return true;
}

/* A line visitor for /proc/self/status. Stores the number of seccomp filters in `filter_count`. */
static bool parse_filter_count(const char *line, void *filter_count)
{
    static const char key[] = SECCOMP_FILTER_COUNT_KEY;
    if (strncmp(line, key, strlen(key)) != 0)
        return true;
    *(uint32_t *)filter_count = (uint32_t)strtoul(line + strlen(key), nullptr, 10);
    return false;
}

void syscalls_inherit_filters(struct preload_config config)
{
    /*
     * The inherited filters allow openat and read, because the dynamic linker has made both calls.
     */
    uint32_t actual_count = 0;
    syscalls_read_lines("/proc/self/status", parse_filter_count, &actual_count);
    syscalls_filter_count = config.filter_count;
    syscalls_denied_mask = actual_count > config.filter_count ? UINT32_MAX : config.denied_syscalls;
}
