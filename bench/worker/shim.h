/* A C interface to Google Benchmark. */
#ifndef WORKER_SHIM_H
#define WORKER_SHIM_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The mean and the minimum duration of one batch. */
struct shim_result {
    double mean_ns, min_ns;
};

/*
 * Calls `run_batch` `batch_count` times with `user_data`, and stores the statistics in `*result`.
 * Each call returns its own duration in nanoseconds. Returns false unless Google Benchmark reports
 * exactly one result.
 */
bool shim_measure_batches(double (*run_batch)(void *user_data), void *user_data, size_t batch_count,
                          struct shim_result *result);

#ifdef __cplusplus
}
#endif
#endif
