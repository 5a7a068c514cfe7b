/*
 * Locates growbench's files in a build directory or under an install prefix, and manipulates paths.
 * The caller frees each returned `char *`.
 */
#ifndef UTIL_PATHS_H
#define UTIL_PATHS_H

#include "util/error.h"

/* Returns the directory of the worker executables. */
char *get_workers_directory(void);

/* Returns the include directory for libgrow's public headers. */
char *get_include_directory(void);

/* Returns the include directory for compiling an adapter. */
char *get_adapter_include_directory(void);

/* Returns the path of `name` in the data directory. */
char *get_data_path(const char *name);

/*
 * Returns a new, sorted string vector of the file names in `subdirectory` of the data directory
 * that end in `suffix`, with `suffix` removed.
 */
char **list_data_files(const char *subdirectory, const char *suffix);

/* Returns whether the executable is in a build directory, so that make targets are available. */
bool is_running_from_build_directory(void);

/*
 * If a path under the home directory starts at `position` in `text`, returns the length of the home
 * directory's path. Otherwise returns 0.
 */
size_t match_home_directory(const char *text, const char *position);

/*
 * Returns a valid UTF-8 copy of `text` in which ~ replaces the home directory, so that published
 * output does not contain the user name.
 */
char *abbreviate_home_directory(const char *text);

/*
 * Returns the absolute form of `path` if `path` exists, even as a dangling symbolic link. Otherwise
 * returns the nearest ancestor that exists.
 */
char *find_existing_ancestor(const char *path);

bool is_writable_directory(const char *path);

/* Returns the absolute form of `path`. Resolves symbolic links if `path` exists. */
char *resolve_path(const char *path);

/*
 * Returns the suffix of `path` that is relative to `directory`, or "" if `path` equals `directory`.
 * Returns NULL if `path` is outside `directory`.
 */
const char *get_relative_path(const char *path, const char *directory);

/* Recursively removes `directory`, which this process must have created. Ignores errors. */
void remove_directory_recursively(const char *directory);

#endif
