/* Stores the metadata and the model counters of a case in a run. Starts no worker. */
#ifndef DRIVER_RUNNER_CASE_METADATA_H
#define DRIVER_RUNNER_CASE_METADATA_H

#include "driver/cases/case_list.h"
#include "results/run.h"

/*
 * Stores in `run` the metadata of the subject and workload of `bench_case`, and a policy's capacity
 * sequence.
 */
void store_case_metadata(struct run *run, const struct bench_case *bench_case);

/*
 * Stores in `run` the ops of the simulated `bench_case` that were never recorded from its policy's
 * runtime.
 */
void store_unrecorded_ops(struct run *run, const struct bench_case *bench_case);

/*
 * Calls store_case_metadata() and store_unrecorded_ops() for the simulated `bench_case`. For a
 * policy, also stores the model's counters on `side` of `result`.
 */
void store_model_results(struct run *run, const struct bench_case *bench_case,
                         struct case_result *result, enum side side);

#endif
