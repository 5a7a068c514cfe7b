/* Runs the user's command with the profiler library preloaded, and collects the log. */
#ifndef PROFILER_LAUNCH_H
#define PROFILER_LAUNCH_H

#include "profiler/reader.h"
#include "profiler/sampler/shift_loop.h"

#include <signal.h>
#include <sys/resource.h>

/* The exit status and resource usage of the profiled command. */
struct command_result {
    int wait_status;
    double cpu_ms; /* User and system time, excluding the profiler's overhead. */
    struct rusage usage;
    sigset_t received_signals;    /* The signals that growbench received while the command ran. */
    size_t running_process_count; /* The number of profiled processes still running at exit. */
    GArray *shift_loops;          /* Of struct shift_loop. The caller frees it, even on failure. */
    bool has_sampled_loops;       /* False if ptrace is denied or the architecture unsupported. */
};

/*
 * Runs the argument vector `command` to completion, and fills in `result`. The command inherits the
 * standard streams, and growbench forwards signals to it. Returns the parsed log, which the caller
 * frees. Returns NULL and sets `error` if the command cannot be run or the log is corrupt.
 */
struct profile_log *launch_profiled_command(char **command, bool has_native_frames_only,
                                            struct command_result *result, GError **error);

#endif
