/* Reads and writes measurements.csv, whose format baselines share. */
#ifndef RESULTS_MEASUREMENTS_H
#define RESULTS_MEASUREMENTS_H

#include "results/run.h"
#include "util/input.h"

/*
 * Appends the header and one row for each sample of `run` to `output`. Returns the number of rows
 * below the header.
 */
size_t measurements_write(const struct run *run, GString *output);

/*
 * Adds the rows of `input` to `run`, and sorts the results of `run` and their samples, so the order
 * of rows does not matter. A row whose metric this build does not define is validated, counted and
 * then ignored.
 */
bool measurements_read(struct input *input, struct run *run, size_t *row_count, GError **error);

#endif
