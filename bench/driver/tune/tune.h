/* Implements the search and the measurement of `growbench tune`. */
#ifndef DRIVER_TUNE_TUNE_H
#define DRIVER_TUNE_TUNE_H

#include "driver/runner/measurement_options.h"

/*
 * Searches policies and inline capacities, times the selected ones, and returns a new run. The
 * policies in `options` are the user's current policies. `max_unused_fraction` is the value of
 * --max-waste. Returns NULL and sets `error` on invalid input or an interrupt.
 */
struct run *execute_tuning(const struct measurement_options *options, double max_unused_fraction,
                           GError **error);

#endif
