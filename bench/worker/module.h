/* Loads the shared library that contains a subject's timed loops. */
#ifndef WORKER_MODULE_H
#define WORKER_MODULE_H

#include "subjects/subject.h"

/*
 * Returns the loops for `elem_size` from the module `name`, which is an absolute path or the name
 * of a module in the worker's directory. Returns NULL if the file cannot be opened. Exits with an
 * error if the module cannot be loaded or has no loops for `elem_size`.
 */
const struct subject_loops *module_load(const char *name, size_t elem_size);

/*
 * Prefaults the file-backed segments of the worker and of every loaded library, so that later page
 * faults are caused only by the arrays. Returns the bytes of the module that contains `loops`.
 */
size_t module_prefault_code(const struct subject_loops *loops);

#endif
