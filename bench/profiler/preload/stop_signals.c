#include "profiler/preload/stop_signals.h"

#include "profiler/preload/runtime.h"

static const int stop_signals[] = {SIGTERM, SIGINT, SIGHUP};
constexpr size_t STOP_SIGNAL_COUNT = sizeof stop_signals / sizeof *stop_signals;

static bool is_installed;
static void (*stop_callback)(void);

static void restore_default_action(int signal_number)
{
    REAL(sigaction)(signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, nullptr);
}

static void handle_stop_signal(int signal_number, siginfo_t *, void *context)
{
    const long pid = TRY_SYSCALL(getpid);
    if (pid == 1) /* For an init process, the kernel discards signals with the default action. */
        return;
    stop_callback();
    restore_default_action(signal_number);
    TRY_SYSCALL(kill, pid, signal_number);
    /* The signal must stay unblocked on return, even if only sigsuspend or ppoll unblocked it. */
    sigdelset(&((ucontext_t *)context)->uc_sigmask, signal_number);
}

#define STOP_HANDLER ((sighandler_t)(void *)handle_stop_signal)

static bool has_signal_handler(int signal_number, sighandler_t handler)
{
    struct sigaction action;
    return REAL(sigaction)(signal_number, nullptr, &action) == 0 && action.sa_handler == handler;
}

static void install_stop_handler_if_default(int signal_number)
{
    for (size_t i = 0; is_installed && i < STOP_SIGNAL_COUNT; i++) {
        if (stop_signals[i] != signal_number || !has_signal_handler(signal_number, SIG_DFL))
            continue;
        struct sigaction action = {.sa_sigaction = handle_stop_signal,
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
        sigfillset(&action.sa_mask);
        REAL(sigaction)(signal_number, &action, nullptr);
    }
}

void stop_signals_install_handlers(void (*callback)(void))
{
    stop_callback = callback;
    is_installed = syscalls_are_allowed(STOP_SIGNAL_SYSCALLS) && TRY_SYSCALL(getpid) != 1;
    for (size_t i = 0; i < STOP_SIGNAL_COUNT; i++)
        install_stop_handler_if_default(stop_signals[i]);
}

void stop_signals_remove_handlers(void)
{
    if (!__atomic_exchange_n(&is_installed, false, __ATOMIC_ACQ_REL))
        return;
    for (size_t i = 0; i < STOP_SIGNAL_COUNT; i++) {
        if (has_signal_handler(stop_signals[i], STOP_HANDLER))
            restore_default_action(stop_signals[i]);
    }
}

EXPORTED int sigaction(int signal_number, const struct sigaction *action,
                       struct sigaction *old_action)
{
    const bool sets_default = action && action->sa_handler == SIG_DFL;
    const int status = REAL(sigaction)(signal_number, action, old_action);
    if (status == 0 && old_action && old_action->sa_handler == STOP_HANDLER)
        *old_action = (struct sigaction){.sa_handler = SIG_DFL};
    if (status == 0 && sets_default)
        install_stop_handler_if_default(signal_number);
    return status;
}

#define INTERPOSE_SIGNAL(name)                                               \
    EXPORTED sighandler_t name(int signal_number, sighandler_t handler)      \
    {                                                                        \
        const sighandler_t old_handler = REAL(name)(signal_number, handler); \
        if (handler == SIG_DFL)                                              \
            install_stop_handler_if_default(signal_number);                  \
        return old_handler == STOP_HANDLER ? SIG_DFL : old_handler;          \
    }
INTERPOSE_SIGNAL(signal)
INTERPOSE_SIGNAL(ssignal)
INTERPOSE_SIGNAL(bsd_signal)
INTERPOSE_SIGNAL(sysv_signal)
INTERPOSE_SIGNAL(__sysv_signal) /* In strict ISO C mode, `signal` resolves to this symbol. */
INTERPOSE_SIGNAL(sigset)
