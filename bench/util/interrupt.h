/* Defers termination signals, so that a command can clean up before it exits. */
#ifndef UTIL_INTERRUPT_H
#define UTIL_INTERRUPT_H

#include "util/error.h"

/*
 * Installs handlers that only set a flag. After SIGINT, SIGTERM or SIGHUP, check_not_interrupted
 * fails, and subprocess_run kills its child and fails. SIGPIPE, which a reader such as `head`
 * causes, does not stop the command.
 */
void install_interrupt_handlers(void);

/* Returns whether the process has received SIGPIPE. */
bool is_output_pipe_closed(void);

/* Returns false and sets `error`, which may be NULL, if the process has been interrupted. */
bool check_not_interrupted(GError **error);

#endif
