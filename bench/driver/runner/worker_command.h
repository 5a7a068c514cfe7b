/*
 * Builds the command lines of workers. Each build_ function returns a new argument vector, which
 * must run in the workers' directory.
 */
#ifndef DRIVER_RUNNER_WORKER_COMMAND_H
#define DRIVER_RUNNER_WORKER_COMMAND_H

#include "driver/runner/probe.h"

#define TIMED_WORKER "growbench-timed" /* Runs PROBE_WARM. */
#define ONCE_WORKER "growbench-once"   /* Runs every other probe. */

/*
 * Returns the `base_module` of `request->bench_case` if it is set and `request->side` is SIDE_BASE.
 * Otherwise returns the case's `module`.
 */
const char *probe_get_subject_module(const struct probe_request *request);

/*
 * Returns a command that runs the worker directly, in the mode `kind` instead of `request->kind`.
 */
char **build_worker_command(const struct probe_request *request, enum probe_kind kind,
                            const char *step_list_path);

/*
 * Returns a command that runs the worker for `request`, under hyperfine if
 * `request->hyperfine_run_count` is nonzero, or under callgrind for PROBE_INSTRUCTIONS.
 */
char **build_probe_command(const struct probe_request *request, const char *step_list_path);

/*
 * Returns a command that runs the reference subject on the system allocator, with the element size
 * of `bench_case`.
 */
char **build_reference_command(const struct bench_case *bench_case, const char *step_list_path);

/*
 * Returns a hyperfine command that runs `command` `run_count` times, and then prints a JSON export
 * of the times.
 */
char **build_hyperfine_command(char **command, size_t run_count);

#endif
