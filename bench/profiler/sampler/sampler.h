/*
 * Samples the C++ threads of the command and its descendants with ptrace, to find the shift loops
 * of std::vector. All functions must be called by the thread that started the command.
 */
#ifndef PROFILER_SAMPLER_SAMPLER_H
#define PROFILER_SAMPLER_SAMPLER_H

#include "profiler/sampler/shift_loop.h"
#include "profiler/sampler/tracee.h"

#include <time.h>

struct loop_sampler;

/* Returns a new sampler for the command `pid`, which has just started. */
struct loop_sampler *loop_sampler_new(pid_t pid);

/* Samples if a sample is due, and returns the time until the next one. */
struct timespec loop_sampler_run(struct loop_sampler *sampler, const struct supervisor *supervisor);

/* Returns the CPU time that tracing has added to the command. */
double loop_sampler_get_overhead_ms(const struct loop_sampler *sampler);

/*
 * Frees `sampler`, and appends its results to `shift_loops`, an array of struct shift_loop, which
 * then owns their `groups`. Returns false if sampling was unsupported or denied.
 */
bool loop_sampler_finish(struct loop_sampler *sampler, GArray *shift_loops);

#endif
