/*
 * Interleaves consecutive append steps by round-robin scheduling. A profiled trace merges many
 * appends into one row, so it cannot represent arrays that alternate on every append; the
 * interleaver restores that pattern.
 */
#ifndef WORKLOAD_INTERLEAVER_H
#define WORKLOAD_INTERLEAVER_H

#include "workload/stream.h"

/*
 * Runs `stream` on `workload`, and forwards the steps to `sink`. Splits consecutive append steps
 * into interleaved steps of at most `quantum` appends, which have no observation.
 */
bool stream_interleaved(workload_stream_func *stream, const struct workload *workload,
                        size_t quantum, const struct step_sink *sink, GError **error);

#endif
