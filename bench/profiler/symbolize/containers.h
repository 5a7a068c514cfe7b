/* Recognizes container types by the standard library functions in a call stack. */
#ifndef PROFILER_SYMBOLIZE_CONTAINERS_H
#define PROFILER_SYMBOLIZE_CONTAINERS_H

#include "profiler/log.h"
#include "profiler/symbolize/symbolizer.h"
#include "results/profile.h"

/*
 * Returns the container that the standard library function `frame` operates on, given that its
 * callees operate on `inner_type`.
 */
enum container_type refine_container_type(enum container_type inner_type,
                                          const struct source_frame *frame);

/* Returns whether the standard library function `frame` moves elements only to reorder them. */
bool is_sorting_function(const struct source_frame *frame);

/* Converts `container`, a valid enum python_container. */
enum container_type convert_python_container(uint64_t container);

#endif
