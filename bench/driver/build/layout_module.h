/* Compiles the timed loops of an inline:K layout that has no prebuilt module. */
#ifndef DRIVER_BUILD_LAYOUT_MODULE_H
#define DRIVER_BUILD_LAYOUT_MODULE_H

#include "driver/cases/layout.h"

/*
 * Returns the worker argument for the timed loops of `layout`: the name of a prebuilt module, or
 * the path of a module that is compiled once per `elem_size`. Returns NULL and sets `error` if the
 * inline storage exceeds MAX_TIMED_INLINE_BYTES or the compiler fails.
 */
const char *layout_ensure_module(const struct layout *layout, size_t elem_size, GError **error);

#endif
