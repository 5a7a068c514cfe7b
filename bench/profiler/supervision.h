/*
 * Starts the profiled command, forwards the signals that growbench receives to it, and waits for it
 * to terminate.
 */
#ifndef PROFILER_SUPERVISION_H
#define PROFILER_SUPERVISION_H

#include "profiler/sampler/sampler.h"

#include <signal.h>
#include <sys/resource.h>

/*
 * Blocks all signals, so that supervision_wait_for_command receives them, and starts `command` with
 * the previous signal mask. Sets `pid`, and returns 0 or an error number. If growbench is killed,
 * the command receives SIGKILL.
 */
int supervision_start_command(char **command, char **environment, pid_t *pid);

/*
 * Waits for `pid` as wait4 does, and returns 0 or an error number. Sets `received_signals` to the
 * signals that growbench received in the meantime. On return, signals that can only be intended for
 * the command, such as SIGUSR1, remain blocked. Runs `sampler` while it waits.
 */
int supervision_wait_for_command(pid_t pid, struct loop_sampler *sampler, int *status,
                                 struct rusage *usage, sigset_t *received_signals);

#endif
