#include "profiler/supervision.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/*
 * Uses fork and execvpe, because posix_spawn would leave two of glibc's internal signals ignored.
 */
int supervision_start_command(char **command, char **environment, pid_t *pid)
{
    int error_pipe[2];
    if (pipe2(error_pipe, O_CLOEXEC) != 0)
        return errno;
    sigset_t all_signals, old_mask;
    sigfillset(&all_signals);
    sigprocmask(SIG_BLOCK, &all_signals, &old_mask);
    (void)signal(SIGCHLD, SIG_DFL);
    *pid = fork();
    if (*pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        (void)signal(SIGXFSZ, SIG_DFL); /* Only growbench should ignore SIGXFSZ. */
        sigprocmask(SIG_SETMASK, &old_mask, nullptr);
        execvpe(command[0], command, environment);
        _exit(write(error_pipe[1], &errno, sizeof errno) < 0);
    }
    int error_number = *pid < 0 ? errno : 0;
    close(error_pipe[1]);
    if (read(error_pipe[0], &error_number, sizeof error_number) > 0)
        waitpid(*pid, nullptr, 0);
    close(error_pipe[0]);
    return error_number;
}

/* Returns whether the command `pid` has neither received nor sent the signal in `info`. */
static bool should_forward_signal(const siginfo_t *info, pid_t pid)
{
    if (info->si_code <= 0) /* A process sent the signal. */
        return info->si_pid != pid;
    switch (info->si_signo) {
    case SIGHUP:
    case SIGCONT: /* On a hangup, the kernel signals only the session leader. */
        return getsid(0) == getpid();
    case SIGALRM: /* The source is a timer that growbench inherited. */
        return true;
    default: /* This is SIGCHLD, or the terminal has signaled the whole process group. */
        return false;
    }
}

static void forward_signal(const siginfo_t *info, pid_t pid)
{
    const int signal_number = info->si_signo;
    if (should_forward_signal(info, pid)) {
        if (info->si_code == SI_QUEUE)
            sigqueue(pid, signal_number, info->si_value);
        else
            kill(pid, signal_number);
    }
    if (signal_number != SIGTSTP && signal_number != SIGTTIN && signal_number != SIGTTOU)
        return;
    /* For job control, growbench must stop together with the command, so raise `signal_number`. */
    sigset_t stop_signal;
    sigemptyset(&stop_signal);
    sigaddset(&stop_signal, signal_number);
    (void)raise(signal_number);
    sigprocmask(SIG_UNBLOCK, &stop_signal, nullptr);
    sigprocmask(SIG_BLOCK, &stop_signal, nullptr);
}

static void unblock_growbench_signals(void)
{
    static const int signal_numbers[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGTSTP,
                                         SIGTTIN, SIGTTOU, SIGPIPE, SIGSEGV, SIGBUS,
                                         SIGABRT, SIGTRAP, SIGCHLD};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof signal_numbers / sizeof *signal_numbers; i++)
        sigaddset(&signals, signal_numbers[i]);
    sigprocmask(SIG_UNBLOCK, &signals, nullptr);
}

struct signal_forwarder {
    pid_t pid;
    sigset_t *received_signals;
};

/* Waits up to `timeout` for a signal, and forwards it. */
static void forward_next_signal(const struct signal_forwarder *forwarder, struct timespec timeout)
{
    sigset_t all_signals;
    sigfillset(&all_signals);
    siginfo_t info;
    if (sigtimedwait(&all_signals, &info, &timeout) < 0)
        return;
    sigaddset(forwarder->received_signals, info.si_signo);
    forward_signal(&info, forwarder->pid);
}

/* Returns whether `pid` is a child that has not terminated. Does not reap it. */
static bool is_running(pid_t pid)
{
    siginfo_t info = {};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           (!info.si_pid || info.si_code == CLD_TRAPPED);
}

/* The `poll` function of a struct supervisor. `user_data` is a struct signal_forwarder. */
static bool poll_command(void *user_data)
{
    const struct signal_forwarder *forwarder = user_data;
    forward_next_signal(forwarder, (struct timespec){});
    return is_running(forwarder->pid);
}

int supervision_wait_for_command(pid_t pid, struct loop_sampler *sampler, int *status,
                                 struct rusage *usage, sigset_t *received_signals)
{
    sigset_t all_signals;
    sigfillset(&all_signals);
    sigemptyset(received_signals);
    struct signal_forwarder forwarder = {.pid = pid, .received_signals = received_signals};
    const struct supervisor supervisor = {
        .command_pid = pid, .poll = poll_command, .user_data = &forwarder};
    /* The sampler may consume SIGCHLD, so is_running must be called after it. */
    for (struct timespec timeout = {}; is_running(pid);) {
        forward_next_signal(&forwarder, timeout);
        timeout = loop_sampler_run(sampler, &supervisor);
    }
    const pid_t waited_pid = wait4(pid, status, 0, usage);
    const int error_number = waited_pid < 0 ? errno : 0;
    /* A signal to the process group may terminate the command before growbench dequeues it. */
    siginfo_t info;
    while (sigtimedwait(&all_signals, &info, &(struct timespec){}) > 0)
        sigaddset(received_signals, info.si_signo);
    unblock_growbench_signals();
    return error_number;
}
