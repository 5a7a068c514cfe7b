#ifndef WORKLOAD_EVERY_OP_H
#define WORKLOAD_EVERY_OP_H

#include "workload/stream.h"

/*
 * Emits every op in seeded random permutations, on arrays of geometrically increasing sizes up to
 * `n`. The steps are identical on every machine.
 */
workload_stream_func stream_every_op;

#endif
