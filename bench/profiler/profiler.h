/* The profiler's entry point: runs a command, and builds its profile and its trace files. */
#ifndef PROFILER_PROFILER_H
#define PROFILER_PROFILER_H

#include "results/profile.h"
#include "results/staging.h"

enum profiling_status {
    PROFILING_OK,
    /* SIGINT was received, and the command failed or has_application_call_site is false. */
    PROFILING_INTERRUPTED,
    /* has_application_call_site is false, and the command failed or was not fully profiled. */
    PROFILING_INCOMPLETE,
};

struct profiling_result {
    enum profiling_status status;
    /*
     * The uncommitted traces, which the caller frees. NULL if `output_directory` could not be
     * opened.
     */
    struct staging *staging;
};

/*
 * Runs the argument vector `command` under the profiler, and fills in `profile` and `result`.
 * Stages the traces in `output_directory`. Returns false and sets `error` if no process was
 * profiled. `has_native_frames_only` is as in struct log_header. The caller clears `profile` in
 * either case.
 */
bool profiler_run_command(char **command, bool has_native_frames_only, const char *output_directory,
                          struct profile *profile, struct profiling_result *result, GError **error);

#endif
