/* Runs the user's C or C++ compiler on generated source code. */
#ifndef UTIL_COMPILER_H
#define UTIL_COMPILER_H

#include "util/error.h"

/*
 * Returns a new argument vector: the value of the environment variable `variable`, split by shell
 * syntax. Uses `default_value` if `variable` is unset or blank. Returns NULL and sets `error` on a
 * syntax error.
 */
char **compiler_get_arguments(const char *variable, const char *default_value, GError **error);

/* The placeholder argument that compiler_run replaces with the path of the source file. */
#define COMPILER_SOURCE "@source@"

/*
 * Writes `source` to a temporary file named `file_name`, and runs `command` on that file. If
 * `library` is not NULL, appends -o to `command` and stores the output file's contents in
 * `*library`. Stores the compiler's standard error in `*diagnostics`.
 *
 * Returns the compiler's standard output as a new string, or NULL on failure. If the compiler
 * failed and printed diagnostics, `error` is left unset; any other failure sets `error`.
 */
char *compiler_run(char **command, const char *file_name, const char *source, GBytes **library,
                   char **diagnostics, GError **error);

/*
 * Copies `library` to a memory file, and returns a new path from which workers can load the library
 * until this process exits. Returns NULL and sets `error` on failure.
 */
char *compiler_store_shared_library(GBytes *library, GError **error);

#endif
