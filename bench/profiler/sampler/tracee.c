#include "profiler/sampler/tracee.h"

#include "profiler/sampler/threads.h"
#include "util/clock.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

size_t tracee_read_memory(const struct tracee *tracee, uint64_t address, void *buffer, size_t size)
{
    const struct iovec local = {buffer, size}, remote = {GSIZE_TO_POINTER(address), size};
    const ssize_t byte_count = process_vm_readv(tracee->tid, &local, 1, &remote, 1, 0);
    return (size_t)MAX(0, byte_count);
}

#ifdef __x86_64__

constexpr int SYSCALL_STOP = SIGTRAP | 0x80;
constexpr int INTERRUPT_STOP = SIGTRAP | PTRACE_EVENT_STOP << 8;
constexpr int SYSCALL_INSTRUCTION_BYTES = 2;
constexpr uint64_t NO_SYSCALL = UINT64_MAX; /* A value of `orig_rax`. */
constexpr uint64_t SIGTRAP_MASK = 1U << (SIGTRAP - 1);
constexpr double TRAP_TIMEOUT_SECONDS = 0.05;

/* The kernel's results for an interrupted call. ERESTARTNOHAND restarts unless a handler runs. */
enum { ERESTARTSYS = 512, ERESTARTNOHAND = 514, ERESTART_RESTARTBLOCK = 516 };

static bool send_request(const struct tracee *tracee, int request, uint64_t address, uint64_t data)
{
    return syscall(SYS_ptrace, request, tracee->tid, address, data) >= 0;
}

static struct user_regs_struct get_registers(const struct tracee *tracee)
{
    struct user_regs_struct registers = {.orig_rax = NO_SYSCALL};
    send_request(tracee, PTRACE_GETREGS, 0, (uintptr_t)&registers);
    return registers;
}

static void set_registers(const struct tracee *tracee, struct user_regs_struct registers)
{
    send_request(tracee, PTRACE_SETREGS, 0, (uintptr_t)&registers);
}

static void update_registers(struct tracee *tracee)
{
    const struct user_regs_struct r = get_registers(tracee);
    const uint64_t values[] = {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                               r.r9,  r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip};
    memcpy(tracee->registers, values, sizeof tracee->registers);
}

/* Returns whether `tracee` has stopped or terminated, and sets `stop_code` if it has stopped. */
static bool poll_tracee(struct tracee *tracee)
{
    constexpr int OPTIONS = WEXITED | WNOHANG | __WALL;
    siginfo_t info = {};
    if (waitid(P_PID, (id_t)tracee->tid, &info, OPTIONS | WNOWAIT) != 0) {
        /* In execve, a thread takes the ID of its process. */
        const bool is_main_thread = tracee->tid == tracee->pid;
        tracee->tid = tracee->pid;
        return is_main_thread || !send_request(tracee, PTRACE_INTERRUPT, 0, 0);
    }
    if (!info.si_pid)
        return false;
    if (info.si_code == CLD_TRAPPED)
        tracee->stop_code = info.si_status;
    else if (tracee->tid != tracee->supervisor->command_pid)
        waitid(P_PID, (id_t)tracee->tid, &info, OPTIONS); /* Notifies the real parent. */
    return true;
}

/*
 * Waits until `tracee` stops or terminates, and interrupts it after `timeout_seconds`. Returns
 * whether it stopped before the timeout.
 */
static bool wait_for_stop(struct tracee *tracee, double timeout_seconds)
{
    constexpr struct timespec POLL_INTERVAL = {.tv_nsec = 10'000'000};
    constexpr double MAX_SIGNAL_DELAY_SECONDS = 0.1;
    constexpr double MAX_EXIT_DELAY_SECONDS = 2;
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    const double start_seconds = get_monotonic_seconds();
    bool is_interrupted = false;
    tracee->stop_code = 0;
    while (!poll_tracee(tracee)) {
        const double seconds = get_monotonic_seconds() - start_seconds;
        const bool has_command_exited = seconds > MAX_SIGNAL_DELAY_SECONDS &&
                                        !tracee->supervisor->poll(tracee->supervisor->user_data);
        const bool is_exit_overdue = has_command_exited && seconds > MAX_EXIT_DELAY_SECONDS;
        if (is_exit_overdue && is_interrupted)
            return false;
        if (!is_interrupted && (is_exit_overdue || seconds > timeout_seconds))
            is_interrupted = send_request(tracee, PTRACE_INTERRUPT, 0, 0);
        /* An execve in another thread replaces a main thread without notifying its tracer. */
        if (sigtimedwait(&child_signal, nullptr, &POLL_INTERVAL) < 0 &&
            !thread_read_status_field(tracee->tid, "TracerPid", 10) &&
            !isnan(thread_read_statistics(tracee->tid).cpu_ns))
            return false;
    }
    return tracee->stop_code && !is_interrupted;
}

static bool resume_tracee(struct tracee *tracee, int request, double timeout_seconds)
{
    send_request(tracee, request, 0, 0); /* After a failure, the wait reaps the killed thread. */
    tracee->trap_count++;
    return wait_for_stop(tracee, timeout_seconds);
}

/* Returns `registers` changed so that the system call in `orig_rax` is executed again. */
static struct user_regs_struct rewind_syscall(struct user_regs_struct registers)
{
    registers.rip -= SYSCALL_INSTRUCTION_BYTES;
    registers.rax = registers.orig_rax;
    registers.orig_rax = NO_SYSCALL;
    return registers;
}

/* Runs `tracee` to the entry of a rewound system call. Returns false if a signal precedes it. */
static bool enter_syscall(struct tracee *tracee)
{
    struct __ptrace_syscall_info info = {};
    while (info.op != PTRACE_SYSCALL_INFO_ENTRY) {
        resume_tracee(tracee, PTRACE_SYSCALL, INFINITY);
        if (tracee->stop_code == INTERRUPT_STOP)
            continue;
        if (tracee->stop_code != SYSCALL_STOP ||
            !send_request(tracee, PTRACE_GET_SYSCALL_INFO, sizeof info, (uintptr_t)&info))
            return false;
    }
    return true;
}

/*
 * Returns whether `registers` are those after a call that transferred only part of its one buffer,
 * and that without a signal would block until the end.
 */
static bool is_partial_transfer(const struct user_regs_struct *registers)
{
    const bool waits_for_all = registers->orig_rax == SYS_write ||
                               registers->orig_rax == SYS_sendto ||
                               (registers->orig_rax == SYS_recvfrom &&
                                (registers->r10 & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL);
    return waits_for_all && (int64_t)registers->rax > 0 && registers->rax < registers->rdx;
}

/*
 * Makes `tracee` execute the call in `registers` for the `size` bytes at `address`. Returns the
 * number of bytes transferred.
 */
static uint64_t transfer_bytes(struct tracee *tracee, struct user_regs_struct registers,
                               uint64_t address, uint64_t size)
{
    registers.rsi = address;
    registers.rdx = size;
    set_registers(tracee, rewind_syscall(registers));
    if (!enter_syscall(tracee))
        return 0;
    resume_tracee(tracee, PTRACE_SYSCALL, INFINITY);
    const int64_t byte_count = (int64_t)get_registers(tracee).rax;
    return (uint64_t)MAX(0, byte_count);
}

/*
 * `registers` are those after a writev or sendmsg. Writes the buffers that the call omitted, until
 * a write is short, and returns the number of additional bytes.
 */
static uint64_t complete_vectored_write(struct tracee *tracee, struct user_regs_struct registers)
{
    struct msghdr message = {.msg_iov = GSIZE_TO_POINTER(registers.rsi),
                             .msg_iovlen = registers.rdx};
    if (registers.orig_rax == SYS_sendmsg) {
        if (!tracee_read_memory(tracee, registers.rsi, &message, sizeof message))
            return 0;
        registers.r10 = registers.rdx; /* The flags. */
        registers.r8 = 0;              /* Only a connected socket has partial writes. */
        registers.r9 = 0;
    }
    registers.orig_rax = registers.orig_rax == SYS_sendmsg ? SYS_sendto : SYS_write;
    uint64_t skipped_bytes = registers.rax, added_bytes = 0;
    struct iovec buffer;
    for (size_t i = 0;
         i < message.msg_iovlen &&
         tracee_read_memory(tracee, (uintptr_t)(message.msg_iov + i), &buffer, sizeof buffer);
         i++) {
        const uint64_t offset = MIN(skipped_bytes, buffer.iov_len), size = buffer.iov_len - offset;
        skipped_bytes -= offset;
        const uint64_t byte_count =
            size ? transfer_bytes(tracee, registers, (uintptr_t)buffer.iov_base + offset, size) : 0;
        added_bytes += byte_count;
        if (byte_count < size)
            break;
    }
    return added_bytes;
}

/* Undoes the effect of a stop on the system call from which `tracee` is returning, if any. */
static void repair_syscall(struct tracee *tracee)
{
    struct user_regs_struct registers = get_registers(tracee);
    if (registers.orig_rax == NO_SYSCALL || registers.orig_rax == SYS_close)
        return;
    const bool is_own_stop =
        tracee->stop_code == INTERRUPT_STOP || tracee->stop_code == SYSCALL_STOP;
    const bool is_vectored_write =
        registers.orig_rax == SYS_writev || registers.orig_rax == SYS_sendmsg;
    if ((int64_t)registers.rax == -EINTR)
        registers.rax = (uint64_t)-ERESTARTNOHAND;
    else if (is_own_stop && is_partial_transfer(&registers))
        registers.rax += transfer_bytes(tracee, registers, registers.rsi + registers.rax,
                                        registers.rdx - registers.rax);
    else if (is_own_stop && is_vectored_write && (int64_t)registers.rax > 0)
        registers.rax += complete_vectored_write(tracee, registers);
    else
        return;
    set_registers(tracee, registers);
}

static bool contains_number(const uint64_t *numbers, size_t count, uint64_t number)
{
    for (size_t i = 0; i < count; i++) {
        if (numbers[i] == number)
            return true;
    }
    return false;
}

/* Returns whether the call `number` ignores the signal mask and repair_syscall can restore it. */
static bool is_traceable_syscall(uint64_t number)
{
    static const uint64_t numbers[] = {
        SYS_read, SYS_write,     SYS_sendto,        SYS_futex,          SYS_brk,
        SYS_mmap, SYS_munmap,    SYS_mprotect,      SYS_madvise,        SYS_sched_yield,
        SYS_poll, SYS_getrusage, SYS_clock_gettime, SYS_clock_nanosleep};
    return contains_number(numbers, G_N_ELEMENTS(numbers), number);
}

static bool is_wait_syscall(uint64_t number)
{
    static const uint64_t numbers[] = {
        SYS_futex,       SYS_nanosleep,       SYS_clock_nanosleep, SYS_poll,
        SYS_ppoll,       SYS_select,          SYS_pselect6,        SYS_epoll_wait,
        SYS_epoll_pwait, SYS_rt_sigtimedwait, SYS_wait4,           SYS_sched_yield,
        SYS_read,        SYS_recvfrom,        SYS_recvmsg,         SYS_accept,
        SYS_accept4};
    return contains_number(numbers, G_N_ELEMENTS(numbers), number);
}

static bool set_debug_register(const struct tracee *tracee, size_t index, uint64_t value)
{
    return send_request(tracee, PTRACE_POKEUSER,
                        offsetof(struct user, u_debugreg) + index * sizeof value, value);
}

/* Uses DR0 for TRAP_ON_EXECUTION and DR1 to DR3 for TRAP_ON_ACCESS. DR7 enables them. */
static bool set_trap(struct tracee *tracee, enum trap_kind kind, uint64_t address)
{
    constexpr uint64_t ENABLE_BREAKPOINT = 0x1;
    constexpr uint64_t ENABLE_WATCHPOINTS = 0xbbb00054;
    if (!tracee->has_debug_registers) {
        /* A trap resets the action of SIGTRAP if the signal is ignored or blocked. */
        if (thread_read_status_field(tracee->tid, "SigIgn", 16) & SIGTRAP_MASK ||
            !send_request(tracee, PTRACE_GETSIGMASK, sizeof tracee->signal_mask,
                          (uintptr_t)&tracee->signal_mask))
            return false;
        const uint64_t mask = tracee->signal_mask & ~SIGTRAP_MASK;
        tracee->has_debug_registers = true;
        send_request(tracee, PTRACE_SETSIGMASK, sizeof mask, (uintptr_t)&mask);
    }
    if (kind == TRAP_ON_EXECUTION)
        return set_debug_register(tracee, 0, address) &&
               set_debug_register(tracee, 7, ENABLE_BREAKPOINT);
    for (size_t i = 0; i < WATCHPOINT_BYTES / 8; i++) {
        if (!set_debug_register(tracee, 1 + i, (address / 8 + i) * 8))
            return false;
    }
    return set_debug_register(tracee, 7, ENABLE_WATCHPOINTS);
}

static bool is_debug_trap(const siginfo_t *info)
{
    return info->si_signo == SIGTRAP && info->si_code == TRAP_HWBKPT;
}

static bool is_stopped_by_trap(const struct tracee *tracee)
{
    siginfo_t info = {};
    return tracee->has_debug_registers && tracee->stop_code == SIGTRAP &&
           send_request(tracee, PTRACE_GETSIGINFO, 0, (uintptr_t)&info) && is_debug_trap(&info);
}

/* Returns whether a trap is queued, which happens if it coincides with another stop. */
static bool has_pending_trap(const struct tracee *tracee)
{
    struct __ptrace_peeksiginfo_args range = {.nr = 1};
    siginfo_t info;
    for (; ptrace(PTRACE_PEEKSIGINFO, tracee->tid, &range, &info) == 1; range.off++) {
        if (is_debug_trap(&info))
            return true;
    }
    return false;
}

bool tracee_is_supported(void)
{
    if (thread_read_status_field(getpid(), "Seccomp", 10) == 0)
        return true;
    const pid_t child_pid = fork(); /* The filter may kill the caller. */
    if (child_pid == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        const struct tracee self = {.tid = getpid()};
        tracee_read_memory(&self, 0, nullptr, 0);
        _exit(!send_request(&self, PTRACE_INTERRUPT, 0, 0) && errno != ESRCH);
    }
    int status;
    return child_pid > 0 && waitpid(child_pid, &status, 0) == child_pid && status == 0;
}

int tracee_attach(struct tracee *tracee)
{
    if (!send_request(tracee, PTRACE_SEIZE, 0, PTRACE_O_TRACESYSGOOD))
        return errno;
    send_request(tracee, PTRACE_INTERRUPT, 0, 0);
    wait_for_stop(tracee, INFINITY);
    update_registers(tracee);
    const struct user_regs_struct registers = get_registers(tracee);
    const int64_t error_number = (int64_t)-registers.rax;
    tracee->is_in_wait_call = is_wait_syscall(registers.orig_rax);
    tracee->was_blocked = registers.orig_rax != NO_SYSCALL &&
                          (error_number == EINTR ||
                           (error_number >= ERESTARTSYS && error_number <= ERESTART_RESTARTBLOCK));
    return 0;
}

bool tracee_run_until(struct tracee *tracee, enum trap_kind kind, uint64_t address)
{
    constexpr int MAX_SYSCALL_COUNT = 8;
    const bool is_in_user_code = get_registers(tracee).orig_rax == NO_SYSCALL;
    if (!is_in_user_code || !(tracee->stop_code == INTERRUPT_STOP || is_stopped_by_trap(tracee)) ||
        !set_trap(tracee, kind, address))
        return false;
    for (int i = 0; i <= MAX_SYSCALL_COUNT; i++) {
        /* Detaching at the entry of a call would interrupt it, so PTRACE_SYSEMU skips the call. */
        const bool is_in_time = resume_tracee(tracee, PTRACE_SYSEMU, TRAP_TIMEOUT_SECONDS);
        if (tracee->stop_code != SYSCALL_STOP) {
            update_registers(tracee);
            return is_in_time && is_stopped_by_trap(tracee);
        }
        const struct user_regs_struct entry = get_registers(tracee);
        set_registers(tracee, rewind_syscall(entry));
        if (!is_in_time || !is_traceable_syscall(entry.orig_rax) || !enter_syscall(tracee) ||
            !resume_tracee(tracee, PTRACE_SYSCALL, TRAP_TIMEOUT_SECONDS))
            return false;
        const struct user_regs_struct result = get_registers(tracee);
        if ((int64_t)result.rax == -EINTR || is_partial_transfer(&result))
            return false;
    }
    return false;
}

void tracee_detach(struct tracee *tracee)
{
    if (tracee->stop_code && tracee->has_debug_registers) {
        set_debug_register(tracee, 7, 0);
        while (tracee->stop_code >> 8 == PTRACE_EVENT_STOP && has_pending_trap(tracee))
            resume_tracee(tracee, PTRACE_CONT, INFINITY);
        send_request(tracee, PTRACE_SETSIGMASK, sizeof tracee->signal_mask,
                     (uintptr_t)&tracee->signal_mask);
    }
    if (tracee->stop_code)
        repair_syscall(tracee);
    if (!tracee->stop_code)
        return;
    const bool has_signal = tracee->stop_code < NSIG && !is_stopped_by_trap(tracee);
    if (!send_request(tracee, PTRACE_DETACH, 0, has_signal ? (uint64_t)tracee->stop_code : 0))
        wait_for_stop(tracee, INFINITY); /* Reaps the killed thread. */
}

#else

bool tracee_is_supported(void)
{
    return false;
}

int tracee_attach(struct tracee *)
{
    return ENOSYS;
}

bool tracee_run_until(struct tracee *, enum trap_kind, uint64_t)
{
    return false;
}

void tracee_detach(struct tracee *)
{
}

#endif
