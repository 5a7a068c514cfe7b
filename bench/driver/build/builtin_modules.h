/* Builds the built-in subjects' modules for the element sizes that `make` omits. */
#ifndef DRIVER_BUILD_BUILTIN_MODULES_H
#define DRIVER_BUILD_BUILTIN_MODULES_H

#include "driver/cases/case_list.h"

/*
 * Builds each missing module that one of `cases`, an array of struct bench_case, loads. `module`
 * must be set in a container's case, and `layout_module` in a policy's case. Does nothing in an
 * installed growbench, which has every module.
 */
bool builtin_modules_build_missing(const GPtrArray *cases, GError **error);

#endif
