/*
 * Usage: service MODE. Grows an array, prints the process ID, and waits for a signal.
 *
 *   default   changes no signal action
 *   reraise   handles SIGTERM, restores the default action, and raises it again
 *   suspend   unblocks signals only within sigsuspend
 *   report    prints the number of each signal, and exits after SIGINT
 */
#include "long_array.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static void reraise_signal(int signal_number)
{
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

int main(int, char **argv)
{
    struct sigaction action;
    if (sigaction(SIGINT, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
        return 2;
    if (strcmp(argv[1], "reraise") == 0 && signal(SIGTERM, reraise_signal) != SIG_DFL)
        return 2;
    const bool uses_sigsuspend = strcmp(argv[1], "suspend") == 0;
    sigset_t blocked_signals;
    if (uses_sigsuspend || strcmp(argv[1], "report") == 0)
        sigfillset(&blocked_signals);
    else
        sigemptyset(&blocked_signals);
    sigprocmask(SIG_SETMASK, &blocked_signals, nullptr);
    alarm(60); /* The timeout prevents a failed test from leaving this process running. */
    build_array();
    for (int value = getpid(); printf("%d\n", value) > 0 && fflush(stdout) == 0;) {
        if (value == SIGINT || value == SIGALRM)
            break;
        if (uses_sigsuspend)
            return sigsuspend(&(sigset_t){});
        sigwait(&blocked_signals, &value);
    }
}
