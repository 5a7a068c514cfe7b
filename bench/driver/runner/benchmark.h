/* Implements the measurement of `growbench run`. */
#ifndef DRIVER_RUNNER_BENCHMARK_H
#define DRIVER_RUNNER_BENCHMARK_H

#include "driver/runner/measurement_options.h"

/*
 * Measures the cases that `options` selects, or the default suite if `options` has no suite and no
 * axis, and returns a new run. `focus_name` is the value of --focus, or NULL. Returns NULL and sets
 * `error` on invalid input or an interrupt.
 */
struct run *execute_benchmark(const struct measurement_options *options, const char *focus_name,
                              GError **error);

#endif
