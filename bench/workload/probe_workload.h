#ifndef WORKLOAD_PROBE_WORKLOAD_H
#define WORKLOAD_PROBE_WORKLOAD_H

#include "workload/stream.h"

/*
 * The workload that `verify` runs to infer a container's policy: `n` appends, and then every other
 * op at several sizes. Each op uses a separate array, so that a worker can skip the ops that the
 * container does not support.
 */
extern const struct workload_kind probe_workload_kind;

#endif
