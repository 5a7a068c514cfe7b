/*
 * The five application workloads, which imitate how programs use many arrays. Each adds `n`
 * elements in total. The summaries in workload_kinds describe them.
 */
#ifndef WORKLOAD_APPLICATIONS_H
#define WORKLOAD_APPLICATIONS_H

#include "workload/stream.h"

/* Limits `n`, because the model simulates each array of these workloads individually. */
constexpr int MAX_APPLICATION_ELEMENTS = 100000000;

workload_stream_func stream_tree, stream_scratch, stream_strings, stream_index, stream_columns;

#endif
