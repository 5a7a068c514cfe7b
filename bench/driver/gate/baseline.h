/* Reads and writes the gate's baseline: accepted counters, in the format of measurements.csv. */
#ifndef DRIVER_GATE_BASELINE_H
#define DRIVER_GATE_BASELINE_H

#include "results/run.h"

/*
 * Returns a new run with the results of the baseline file at `path`. Returns NULL and sets `error`
 * if the file is unreadable, empty, truncated or lacks a counter of a case. `is_run_by_make`
 * selects the command that the message suggests.
 */
struct run *baseline_read(const char *path, bool is_run_by_make, GError **error);

/*
 * Copies the counters of `baseline` to the base side of the results of `run`. If
 * `adds_missing_cases`, also adds a result for each case that only `baseline` has.
 */
void baseline_merge_counters(struct run *run, const struct run *baseline, bool adds_missing_cases);

/*
 * Sets `may_be_slower` on each result of `run` for which `new_baseline` accepts a slowdown relative
 * to `old_baseline`: a counter changed, the ratio of the instruction counts exceeds
 * MAX_INSTRUCTION_RATIO, or --slower named the case.
 */
void baseline_mark_accepted_slowdowns(struct run *run, const struct run *old_baseline,
                                      const struct run *new_baseline);

/*
 * Returns false and sets `error` if `path` is not writable, or if `is_user_path` and the file holds
 * something other than a baseline.
 */
bool baseline_check_writable(const char *path, bool is_user_path, GError **error);

/*
 * Replaces the file at `path` with the results of `run`. `slower_cases` holds the values of
 * --slower, and may be NULL. Fails without modifying the file if a case could not be measured.
 */
bool baseline_write(struct run *run, const char *path, char **slower_cases, GError **error);

#endif
