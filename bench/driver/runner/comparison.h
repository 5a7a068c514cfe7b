/* Implements the measurement of `growbench compare`. */
#ifndef DRIVER_RUNNER_COMPARISON_H
#define DRIVER_RUNNER_COMPARISON_H

#include "driver/runner/measurement_options.h"

/*
 * Times the subject `head_spec` (B) against `base_spec` (A) on the cases that `options` selects,
 * and returns a new run. Returns NULL and sets `error` on invalid input or an interrupt.
 */
struct run *execute_comparison(const struct measurement_options *options, const char *base_spec,
                               const char *head_spec, GError **error);

#endif
