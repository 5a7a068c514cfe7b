/* Serializes a workload as a binary step list, so that workers need no parser. */
#ifndef WORKLOAD_STEP_LIST_WRITER_H
#define WORKLOAD_STEP_LIST_WRITER_H

#include "workload/workload.h"

/*
 * Writes a struct grow_step_list and the steps of `workload` at size `n` to a memory file. Returns
 * the file descriptor, which the caller closes. Returns -1 and sets `error` on failure.
 */
int step_list_write(const struct workload *workload, size_t n, GError **error);

#endif
