/* The untimed modes of growbench-once, which inspect the array after every op. */
#ifndef WORKER_MODES_H
#define WORKER_MODES_H

#include "worker/config.h"

/* Mode "counters": replies with the counters observed on the real arrays, and their heap usage. */
void run_counters_mode(struct worker_config *config);

/*
 * Mode "diagnosis": runs the subject in lockstep with the reference container. Exits with an error
 * that names the first op after which their elements are found to differ.
 */
void run_diagnosis_mode(const struct worker_config *config);

/*
 * Mode "survey": like "diagnosis", but also prints a CSV trace of the ops. The trace omits every
 * array that has a step which the subject does not support.
 */
void run_trace_mode(const struct worker_config *config);

#endif
