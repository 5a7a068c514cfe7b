/*
 * Error handling. Functions report a failure through a GError, and main prints the message. In the
 * BENCH_ERROR domain, the error code is the process's exit status.
 */
#ifndef UTIL_ERROR_H
#define UTIL_ERROR_H

#include <glib.h>

enum exit_status {
    EXIT_OK = 0,
    EXIT_FINDING = 1,
    EXIT_USAGE = 2,
    EXIT_UNMEASURED = 3,
    EXIT_INTERRUPTED = 130,
};

#define BENCH_ERROR g_quark_from_static_string("growbench")

/* Sets `error` from `status` and a printf format, and evaluates to false. */
#define FAIL(error, status, ...) (g_set_error((error), BENCH_ERROR, (status), __VA_ARGS__), false)

/* Like FAIL, but evaluates to NULL. */
#define FAIL_NULL(error, status, ...) \
    (g_set_error((error), BENCH_ERROR, (status), __VA_ARGS__), nullptr)

/* Like FAIL, but evaluates to `status`. */
#define FAIL_STATUS(error, status, ...) \
    (g_set_error((error), BENCH_ERROR, (status), __VA_ARGS__), (status))

/* Returns the exit status for `error`. GLib's file and process errors map to EXIT_UNMEASURED. */
static inline enum exit_status error_get_exit_status(const GError *error)
{
    return error->domain == BENCH_ERROR ? (enum exit_status)error->code : EXIT_UNMEASURED;
}

#endif
