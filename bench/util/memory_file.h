/* Anonymous in-memory files (memfd), which the kernel deletes when this process exits. */
#ifndef UTIL_MEMORY_FILE_H
#define UTIL_MEMORY_FILE_H

#include "util/error.h"

/*
 * Creates a file with `length` bytes of `contents`, and returns its descriptor. Returns -1 and sets
 * `error` on failure.
 */
int memory_file_new(const void *contents, size_t length, GError **error);

/*
 * Writes `length` bytes of `contents` at the file offset of `fd`. Returns false and sets `error` on
 * failure.
 */
bool memory_file_append(int fd, const void *contents, size_t length, GError **error);

/* Returns a new string: the path by which other processes can open `fd`. */
char *memory_file_get_path(int fd);

#endif
