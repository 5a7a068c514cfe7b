/* Identifies the type of the Python container that owns a block, without debug symbols. */
#ifndef PROFILER_PRELOAD_PYTHON_CONTAINERS_H
#define PROFILER_PRELOAD_PYTHON_CONTAINERS_H

#include "profiler/preload/python/interpreter.h"

/*
 * Returns the type of the list, bytearray or array whose buffer contains `address`, or has yet to
 * be allocated if `address` is NULL. The caller's registers or its stack below `stack_end` must
 * point to that object, or the variables of `frame` if it is not NULL. The search is slow, so its
 * result is cached under `call_hash`, which identifies the interpreter's code path.
 */
enum python_container python_find_buffer_owner(uint64_t call_hash, const void *address,
                                               uintptr_t stack_end,
                                               const struct python_frame *frame);

/* Returns the type of the str or bytes object at `address`, or PYTHON_UNKNOWN for other data. */
enum python_container python_identify_string(const void *address);

#endif
