/*
 * Maintains the log's table of executables and libraries. The table is lock-free, because any
 * process that shares it may be killed at any time.
 */
#ifndef PROFILER_PRELOAD_FILE_TABLE_H
#define PROFILER_PRELOAD_FILE_TABLE_H

#include <stdint.h>

/*
 * Finds or adds the entry for `path`, and sets `flags`, a mask of enum log_file_flag, on it. A
 * relative `path` that contains a slash is stored as an absolute path. Returns the entry's index,
 * or LOG_MAX_FILES if the table is full.
 */
uint32_t file_table_add_path(const char *path, uint32_t flags);

/* Calls file_table_add_path with the path of the running executable. */
uint32_t file_table_add_executable(uint32_t flags);

#endif
