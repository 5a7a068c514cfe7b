/* The compiler flags and the cache for all modules that are compiled at run time. */
#ifndef DRIVER_BUILD_MODULE_COMPILER_H
#define DRIVER_BUILD_MODULE_COMPILER_H

#include "util/error.h"

/*
 * Adds the arguments of `compiler` to `command`, followed by BUILD_MODULE_FLAGS, the flags of the
 * prebuilt modules, and -falign-jumps=64.
 */
void module_command_add_compiler(GStrvBuilder *command, char **compiler);

/* Returns the contents of a shared library for `elem_size`, or NULL with `error` set. */
typedef GBytes *module_compile_function(const void *user_data, size_t elem_size, GError **error);

/*
 * Returns the path from which workers load the module `name` for `elem_size`. The path is valid
 * until the process exits. Only the first call for a module calls `compile`, with `user_data`; if
 * `compile` fails, every call returns NULL and sets `error`.
 */
const char *module_cache_ensure_path(const char *name, size_t elem_size,
                                     module_compile_function *compile, const void *user_data,
                                     GError **error);

/*
 * Returns the contents of the module `name` for `elem_size`, or NULL if the module has not been
 * compiled successfully.
 */
GBytes *module_cache_find_contents(const char *name, size_t elem_size);

#endif
