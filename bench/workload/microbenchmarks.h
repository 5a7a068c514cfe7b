/*
 * The workloads that run fixed steps on one array. The summaries in workload_kinds describe them.
 */
#ifndef WORKLOAD_MICROBENCHMARKS_H
#define WORKLOAD_MICROBENCHMARKS_H

#include "workload/stream.h"

workload_stream_func stream_append, stream_pop_tail, stream_pop_head, stream_insert_head,
    stream_queue, stream_extend, stream_presize, stream_repeat, stream_thrash, stream_reserve_loop,
    stream_read_random;

#endif
