/* The command-line options that `run`, `compare`, `check` and `tune` have in common. */
#ifndef DRIVER_RUNNER_MEASUREMENT_OPTIONS_H
#define DRIVER_RUNNER_MEASUREMENT_OPTIONS_H

#include "driver/cases/axes.h"
#include "driver/runner/measure.h"

struct measurement_options {
    char **arguments; /* The command line after the command's name, for the run's metadata. */
    struct axes axes; /* Each axis that is set overrides the same axis of the suite. */
    char *suite;      /* NULL if unset. */
    struct measurement_plan plan; /* A `budget.seconds` of 0 selects the command's default. */
    double timeout_seconds;       /* See struct workers. */
};

#endif
