/* Runs child processes with a timeout. A child is killed if this process exits. */
#ifndef UTIL_SUBPROCESS_H
#define UTIL_SUBPROCESS_H

#include "util/error.h"

struct subprocess_options {
    const char *const *argv;
    char **environment;            /* NULL inherits the parent's environment. */
    const char *working_directory; /* NULL inherits the parent's working directory. */
    double timeout_seconds;
    bool is_pinned; /* Restricts the child's CPU affinity to one core. */
};

/*
 * Runs the child process that `options` describes to completion, and returns its standard output as
 * a new string. Returns NULL and sets `error` on a spawn failure, a nonzero exit status, a signal,
 * a timeout or an interrupt.
 *
 * If `stderr_output` is not NULL and the child was started, stores the child's standard error in
 * `*stderr_output` as a new string, even on failure.
 */
char *subprocess_run(const struct subprocess_options *options, char **stderr_output,
                     GError **error);

#endif
