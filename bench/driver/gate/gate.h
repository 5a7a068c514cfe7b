/* Measures the gate's cases. analysis/gate.h evaluates the results. */
#ifndef DRIVER_GATE_GATE_H
#define DRIVER_GATE_GATE_H

#include "driver/runner/workers.h"
#include "results/run.h"

struct gate_config {
    bool has_layer[LAYER_COUNT];
    const char *base_directory; /* NULL if the base is each case's `base_module`, or is absent. */
    const struct run *baseline; /* May be NULL. */
};

/*
 * Adds a result to `run` for each case of `list`, which must be simulated and have its modules.
 * Returns false and sets `error` on an interrupt, or if threads cannot be started.
 */
bool gate_measure_cases(struct run *run, const struct case_list *list, struct workers *workers,
                        const struct gate_config *config, GError **error);

/*
 * Returns the key of the result of `bench_case`. For a policy, the key's `subject` is the label, so
 * that a policy with name= is compared with its baseline after its spec changes.
 */
struct case_key gate_get_case_key(const struct bench_case *bench_case);

#endif
