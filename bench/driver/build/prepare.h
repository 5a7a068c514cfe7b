/* Validates a list of cases for timing, and builds the modules that their workers load. */
#ifndef DRIVER_BUILD_PREPARE_H
#define DRIVER_BUILD_PREPARE_H

#include "driver/cases/axes.h"
#include "driver/cases/case_list.h"

/* Returns false and sets `error` unless timed loops exist for `elem_size`. */
bool check_elem_size_timeable(size_t elem_size, GError **error);

/*
 * Sets the `module` and `layout_module` of each case in `list`, compiling the modules where
 * necessary. Returns false and sets `error` if an element size cannot be timed, or if a required
 * module fails to compile.
 */
bool case_list_build_modules(struct case_list *list, GError **error);

/*
 * Simulates `list`, which was expanded with `overrides`, and builds its modules. Returns false and
 * sets `error` if case_list_build_modules() fails, or if a simulation finds a policy fault or
 * invalid input.
 */
bool case_list_prepare_for_timing(struct case_list *list, const struct axes *overrides,
                                  GError **error);

#endif
