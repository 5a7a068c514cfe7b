/*
 * Finds the code in a free-threaded CPython that allocates list buffers. Each caller of
 * PyMem_Malloc is classified once, by whether it stores a list's capacity in the first word of its
 * block.
 */
#ifndef PROFILER_PRELOAD_PYTHON_LIST_ALLOCATORS_H
#define PROFILER_PRELOAD_PYTHON_LIST_ALLOCATORS_H

#include "profiler/preload/runtime.h"

/* Returns whether the caller at `return_address` has been classified as allocating list buffers. */
bool python_is_list_allocator(uintptr_t return_address);

/*
 * If the caller at `return_address` is not yet classified, zeroes the first word of its new block
 * `address`, which may be NULL. As a list buffer, the block would hold `capacity` elements.
 */
void python_add_pending_caller(uintptr_t return_address, size_t *address, size_t capacity);

/* Classifies the calling thread's pending caller, if any. Call it before each malloc and free. */
void python_classify_pending_caller(void);

#endif
