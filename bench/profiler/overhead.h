/* Estimates the profiler's CPU time in the command, by sampling the log's activity states. */
#ifndef PROFILER_OVERHEAD_H
#define PROFILER_OVERHEAD_H

#include "profiler/log.h"

struct overhead_sampler;

/* Starts a thread that samples `log`. The caller must pass the result to overhead_stop_sampler. */
struct overhead_sampler *overhead_start_sampler(struct log *log);

/*
 * Stops and frees `sampler`. `cpu_ms` is the command's total CPU time. Returns the estimated part
 * of `cpu_ms` that was spent in the profiler. The estimate is biased downwards.
 */
double overhead_stop_sampler(struct overhead_sampler *sampler, double cpu_ms);

#endif
