/*
 * Implements the measurement of `growbench check`: selects and measures the cases, and merges the
 * baseline into the results.
 */
#ifndef DRIVER_GATE_CHECK_H
#define DRIVER_GATE_CHECK_H

#include "driver/runner/measurement_options.h"

/* The validated options of `growbench check`. An unset option is NULL. */
struct check_options {
    const char *baseline_path;
    const char *base_directory;     /* --base: another growbench build. */
    const char *base_ref;           /* --base-ref. */
    const char *base_baseline_path; /* --base-baseline. */
    const char *only_case;          /* --only. */
    char **slower_cases;            /* --slower. */
    char **shared_paths;            /* --shared. */
    bool has_layer[LAYER_COUNT];
    bool is_accepting;     /* --accept: the run becomes the baseline, so none is read. */
    bool is_base_compiled; /* The base is the user's adapters at `base_ref`; no baseline is read. */
    bool is_run_by_make;   /* Messages may suggest growbench's own make targets. */
};

/*
 * Measures the cases that `options` selects, and returns a new run with the head and base results.
 * Returns NULL and sets `error` on invalid input or an interrupt.
 */
struct run *execute_check(const struct measurement_options *options,
                          const struct check_options *check, GError **error);

#endif
