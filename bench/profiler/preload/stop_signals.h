/*
 * Runs a callback before SIGTERM, SIGINT or SIGHUP terminates the process. A signal handler
 * replaces the default action, and the interposed signal functions report that handler as SIG_DFL.
 */
#ifndef PROFILER_PRELOAD_STOP_SIGNALS_H
#define PROFILER_PRELOAD_STOP_SIGNALS_H

#include "profiler/preload/syscalls.h"

/* The system calls that the handler needs in order to terminate the process by the same signal. */
constexpr uint32_t STOP_SIGNAL_SYSCALLS =
    SYSCALL_BIT(rt_sigaction) | SYSCALL_BIT(rt_sigreturn) | SYSCALL_BIT(getpid) | SYSCALL_BIT(kill);

/*
 * Installs the handler for each stop signal whose action is, or later becomes, SIG_DFL. The handler
 * calls `callback`, which must be async-signal-safe.
 */
void stop_signals_install_handlers(void (*callback)(void));

/*
 * Restores SIG_DFL for each stop signal that has the profiler's handler, and prevents the handler
 * from being installed again.
 */
void stop_signals_remove_handlers(void);

#endif
