/* Runs one worker process per sample, and validates each reply against a reference checksum. */
#ifndef DRIVER_RUNNER_WORKERS_H
#define DRIVER_RUNNER_WORKERS_H

#include "driver/runner/probe.h"

struct workers {
    char *directory; /* The directory of this build's worker executables. */
    /* The timeout per process. If 0, it is derived from the case's estimated time. */
    double timeout_seconds;
    const char *base_label; /* Identifies the base in skip and failure reasons. */

    GMutex cache_mutex; /* Guards `step_list_fds` and `checksums`. */
    /* Maps a workload and size to the file descriptor of its step list. */
    GHashTable *step_list_fds;
    GHashTable *checksums; /* Maps a step list path and element size to the reference checksum. */

    bool has_tested_hyperfine;
    char *hyperfine_error; /* The error message if hyperfine is unusable, or NULL. */
};

/*
 * Returns a new struct workers with `timeout_seconds`, and installs the interrupt handlers. Returns
 * NULL and sets `error` if a worker executable is missing.
 */
struct workers *workers_new(double timeout_seconds, GError **error);
void workers_free(struct workers *workers);

typedef struct workers Workers;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workers, workers_free)

/* Returns false and sets `error` unless `directory` contains both worker executables. */
bool workers_check_directory(const char *directory, GError **error);

/*
 * Runs the probe of `request` and adds its samples to `request->result`, or marks the result as
 * skipped or failed. Does nothing if the result is already so marked. If hyperfine or valgrind is
 * unusable, only that tool's metric is missing. Returns false and sets `error` only on an
 * interrupt.
 *
 * Calls for different results may be concurrent, except for PROBE_COLD.
 */
bool workers_run_probe(struct workers *workers, const struct probe_request *request,
                       GError **error);

/*
 * Runs PROBE_CAPACITY_TRACE for `bench_case`, whose subject is a container, and returns the trace
 * as a new string. Returns NULL and sets `error` on failure.
 */
char *workers_collect_capacity_trace(struct workers *workers, const struct bench_case *bench_case,
                                     GError **error);

#endif
