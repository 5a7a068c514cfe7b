/* Compiles a user's adapter into a module with the same interface as a built-in container's. */
#ifndef DRIVER_BUILD_ADAPTER_H
#define DRIVER_BUILD_ADAPTER_H

#include "driver/build/checkout.h"
#include "subjects/catalog.h"

/*
 * Returns the worker argument that identifies the code of `subject`. Compiles an adapter once per
 * `elem_size`. Returns NULL and sets `error` if the adapter fails to compile.
 */
const char *subject_ensure_module(const struct subject *subject, size_t elem_size, GError **error);

/*
 * Compiles the adapter of `subject` for `elem_size` with every path into the work tree redirected
 * to `base`, and returns the module's contents. Appends to `input_paths` a new string for each file
 * that the compiler or the linker read. Returns NULL and sets `error` on failure.
 */
GBytes *adapter_compile_base(const struct subject *subject, size_t elem_size,
                             const struct checkout *base, GPtrArray *input_paths, GError **error);

/*
 * Returns a new string with the install prefix of the compiler for `subject`, such as /usr, or
 * NULL.
 */
char *adapter_query_toolchain_prefix(const struct subject *subject);

/*
 * Returns a new string with the environment variables that affect the build of `subject`, as shell
 * assignments.
 */
char *adapter_format_build_variables(const struct subject *subject);

#endif
