/* Reads and writes ladders.csv, which holds each policy's capacity sequence. */
#ifndef RESULTS_GROWTH_STEPS_H
#define RESULTS_GROWTH_STEPS_H

#include "results/run.h"
#include "util/input.h"

/* Appends the header and one row for each growth step of `run` to `output`. */
void growth_steps_write(const struct run *run, GString *output);

/*
 * Reads the rows of `input` into `run->growth_steps`, and sets `row_count`. Sorts the steps by
 * subject, element size and size, so the order of rows does not matter.
 */
bool growth_steps_read(struct input *input, struct run *run, size_t *row_count, GError **error);

#endif
