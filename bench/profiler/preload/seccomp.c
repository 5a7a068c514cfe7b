/*
 * Interposes prctl and syscall. Evaluates each seccomp filter that the program installs, to keep
 * `syscalls_denied_mask` up to date.
 */
#include "profiler/preload/bpf.h"
#include "profiler/preload/environment.h"
#include "profiler/preload/file_table.h"
#include "profiler/preload/mappings.h"
#include "profiler/preload/process.h"
#include "profiler/preload/stop_signals.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#ifdef __x86_64__
constexpr uint32_t NATIVE_ARCH = AUDIT_ARCH_X86_64;
#elifdef __aarch64__
constexpr uint32_t NATIVE_ARCH = AUDIT_ARCH_AARCH64;
#else
constexpr uint32_t NATIVE_ARCH = 0; /* A filter that checks the architecture denies every call. */
#endif

static bool is_syscall_allowed_by_filter(const struct sock_fprog *filter,
                                         enum profiler_syscall call,
                                         const uint64_t arguments[static 6])
{
    struct seccomp_data data = {.nr = (int)syscalls_get_number(call),
                                .arch = NATIVE_ARCH,
                                .instruction_pointer = (uintptr_t)REAL(syscall)};
    memcpy(data.args, arguments, sizeof data.args);
    const uint32_t action = bpf_run_filter(filter, &data) & SECCOMP_RET_ACTION_FULL;
    return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
}

/*
 * Returns the mask of the profiler's system calls that `filter` denies. Filters may inspect flag
 * arguments, so each call is evaluated with the flags that the profiler passes.
 */
static uint32_t compute_denied_syscalls(const struct sock_fprog *filter)
{
    constexpr uint64_t ANY = 0x7fff7000; /* A placeholder for an argument that varies. */
    static const uint64_t default_arguments[6] = {ANY, ANY, ANY, ANY};
    static const struct {
        enum profiler_syscall call;
        uint64_t arguments[6];
    } invocations[] = {
        {SYSCALL_mmap, {0, ANY, PROT_READ | PROT_WRITE, PRIVATE_MAP_FLAGS, UINT64_MAX}},
        {SYSCALL_mremap, {ANY, ANY, ANY, MREMAP_MAYMOVE}},
        {SYSCALL_madvise, {ANY, ANY, MADV_NOHUGEPAGE}},
        {SYSCALL_madvise, {ANY, ANY, MADV_HUGEPAGE}},
        {SYSCALL_madvise, {ANY, ANY, MADV_DONTDUMP}},
        {SYSCALL_madvise, {ANY, ANY, MADV_RANDOM}},
        {SYSCALL_mprotect, {ANY, ANY, PROT_READ | PROT_WRITE}},
        {SYSCALL_mprotect, {ANY, ANY, PROT_READ}},
        {SYSCALL_rt_sigprocmask, {UINT64_MAX, ANY, 0, 8}},
        {SYSCALL_openat, {(uint64_t)AT_FDCWD, ANY, O_RDONLY | O_CLOEXEC}},
        {SYSCALL_shmat, {ANY}},
        {SYSCALL_shmctl, {ANY, IPC_STAT, ANY}},
        {SYSCALL_shmctl, {ANY, IPC_SET, ANY}},
        {SYSCALL_clock_gettime, {CLOCK_MONOTONIC, ANY}},
    };
    uint32_t denied_mask = 0, listed_mask = 0;
    for (size_t i = 0; i < sizeof invocations / sizeof *invocations; i++) {
        const uint32_t bit = UINT32_C(1) << invocations[i].call;
        listed_mask |= bit;
        if (!is_syscall_allowed_by_filter(filter, invocations[i].call, invocations[i].arguments))
            denied_mask |= bit;
    }
    for (enum profiler_syscall call = 0; call < PROFILER_SYSCALL_COUNT; call++) {
        const uint32_t bit = UINT32_C(1) << call;
        if (!(listed_mask & bit) && !is_syscall_allowed_by_filter(filter, call, default_arguments))
            denied_mask |= bit;
    }
    if (runtime.log->header.has_vdso_clock)
        denied_mask &= ~SYSCALL_BIT(clock_gettime);
    return denied_mask;
}

/* Returns the SECCOMP_MODE_ that the system call `number`, prctl or seccomp, would enable. */
static int get_requested_seccomp_mode(long number, const long arguments[static 6])
{
    const int operation = (int)arguments[0];
    if (number == SYS_prctl)
        return operation == PR_SET_SECCOMP ? (int)arguments[1] : SECCOMP_MODE_DISABLED;
    /* libseccomp probes for kernel support by requesting strict mode with invalid flags. */
    if (operation == SECCOMP_SET_MODE_STRICT && (int)arguments[1] == 0)
        return SECCOMP_MODE_STRICT;
    return operation == SECCOMP_SET_MODE_FILTER ? SECCOMP_MODE_FILTER : SECCOMP_MODE_DISABLED;
}

static bool is_filter_readable(const struct sock_fprog *filter)
{
    return runtime_is_address_readable(filter) && filter->len &&
           runtime_is_address_readable(filter->filter) &&
           runtime_is_address_readable(filter->filter + filter->len - 1);
}

/*
 * Returns the mask of the calls that would be denied after the system call `number`, which is prctl
 * or seccomp. Sets `*adds_filter` to true if that call installs a filter.
 */
static uint32_t predict_denied_syscalls(long number, const long arguments[static 6],
                                        bool *adds_filter)
{
    if (number == SYS_prctl && (int)arguments[0] == PR_SET_TSC && arguments[1] == PR_TSC_SIGSEGV)
        return SYSCALL_BIT(clock_gettime);
    const int mode = get_requested_seccomp_mode(number, arguments);
    /* Strict mode also disables the time stamp counter, which the vDSO clock reads. */
    if (mode == SECCOMP_MODE_STRICT)
        return UINT32_MAX;
    const struct sock_fprog *filter = (const struct sock_fprog *)arguments[2];
    *adds_filter = mode == SECCOMP_MODE_FILTER && is_filter_readable(filter);
    return *adds_filter ? compute_denied_syscalls(filter) : 0;
}

static long forward_syscall(long number, const long arguments[static 6])
{
    return REAL(syscall)(number, arguments[0], arguments[1], arguments[2], arguments[3],
                         arguments[4], arguments[5]);
}

/*
 * Makes a prctl or seccomp call for the program. Updates `syscalls_denied_mask` first, and reverts
 * it on failure, because a new filter may take effect in all threads at once.
 */
static long forward_prctl_or_seccomp_syscall(long number, const long arguments[static 6])
{
    bool adds_filter = false;
    const uint32_t denied_mask = predict_denied_syscalls(number, arguments, &adds_filter);
    if (!denied_mask && !adds_filter)
        return forward_syscall(number, arguments);
    if (denied_mask & SYSCALL_BIT(mmap))
        mappings_reserve_arena();
    if (denied_mask & STOP_SIGNAL_SYSCALLS)
        stop_signals_remove_handlers();
    const uint32_t old_denied_mask =
        __atomic_fetch_or(&syscalls_denied_mask, denied_mask, __ATOMIC_SEQ_CST);
    const long result = forward_syscall(number, arguments);
    if (result == -1) {
        __atomic_fetch_and(&syscalls_denied_mask, old_denied_mask | ~denied_mask, __ATOMIC_SEQ_CST);
        return result;
    }
    ATOMIC_ADD(syscalls_filter_count, adds_filter);
    environment_update_preload_config();
    if (denied_mask & SYSCALL_BIT(clock_gettime))
        file_table_add_executable(FILE_DISABLED_CLOCK);
    return result;
}

/*
 * Returns whether the log is attached. A process with a custom allocator is not profiled, but
 * attaches the log to record the programs that it starts.
 */
static bool is_log_attached(void)
{
    return process_is_profiled() || runtime.log;
}

EXPORTED int prctl(int option, ...)
{
    long arguments[6] = {option};
    va_list list;
    va_start(list, option);
    for (size_t i = 1; i < 5; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    if ((option == PR_SET_SECCOMP || option == PR_SET_TSC) && is_log_attached())
        return (int)forward_prctl_or_seccomp_syscall(SYS_prctl, arguments);
    return REAL(prctl)(option, arguments[1], arguments[2], arguments[3], arguments[4]);
}

/*
 * Programs call seccomp through `syscall`, since glibc has no wrapper for it. A program in strict
 * mode also terminates this way, with SYS_exit.
 */
EXPORTED long syscall(long number, ...)
{
    long arguments[6];
    va_list list;
    va_start(list, number);
    for (size_t i = 0; i < 6; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    if ((number == SYS_seccomp || number == SYS_prctl) && is_log_attached())
        return forward_prctl_or_seccomp_syscall(number, arguments);
    if (number == SYS_exit_group || (number == SYS_exit && __libc_single_threaded))
        process_record_termination();
    return forward_syscall(number, arguments);
}
