/* Reads and writes a run directory's data: measurements.csv, ladders.csv and meta.json. */
#ifndef RESULTS_RUN_DIRECTORY_H
#define RESULTS_RUN_DIRECTORY_H

#include "results/run.h"
#include "results/staging.h"

constexpr int RUN_FORMAT_VERSION = 1;

/*
 * Adds meta.json, measurements.csv and ladders.csv for `run` to `staging`, which the caller
 * commits.
 */
bool run_directory_write(const struct run *run, struct staging *staging, GError **error);

/*
 * Returns a new run from `directory`, with sorted results, migrated to the current format; or NULL
 * on an error.
 */
struct run *run_directory_read(const char *directory, GError **error);

#endif
