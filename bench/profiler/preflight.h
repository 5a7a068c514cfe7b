/* Diagnoses why a program, or a part of a command, cannot be profiled. Messages are sentences. */
#ifndef PROFILER_PREFLIGHT_H
#define PROFILER_PREFLIGHT_H

#include "profiler/launch.h"
#include "results/profile.h"

/*
 * Returns NULL if the profiler can safely be preloaded into `program`, which is searched for in
 * PATH. Otherwise returns a new string with the reason; the caller frees it.
 */
char *preflight_check_program(const char *program);

/*
 * Appends a warning to `profile` for each program, process or group of allocations that
 * `profile_log` omits. Sets `profile->has_unprofiled_program` if the command itself was not
 * profiled, or if a launcher isolated a program from the profiler. Returns whether any program was
 * not profiled.
 */
bool preflight_add_warnings(struct profile *profile, const struct profile_log *profile_log,
                            const struct command_result *result);

#endif
