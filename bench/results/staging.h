/*
 * Writes a set of files into a run directory as one transaction, and never overwrites a user's
 * file. The "generator" key of meta.json identifies meta.json and the two CSV files as generated.
 * Every other generated file has a marker near its start that includes the file name, so a copy
 * under another name is treated as a user's file.
 */
#ifndef RESULTS_STAGING_H
#define RESULTS_STAGING_H

#include "util/error.h"

struct staging {
    char *directory;
    char *temporary_directory; /* Inside `directory`; holds the files until the commit. */
    GPtrArray *names;          /* The names of the added files, relative to `directory`. */
    /* Locks `temporary_directory` until staging_free() or process exit. */
    int lock_fd;
};

/*
 * These three functions return false and set `error` if the destination is not writable, or if
 * writing would overwrite a user's file.
 */
bool staging_check_directory(const char *directory, GError **error);
bool staging_check_trace_destinations(const char *directory, GError **error);
bool staging_check_file_destination(const char *directory, const char *name, GError **error);

/*
 * Returns a new struct staging for `directory`, or NULL on an error. Creates `directory` if
 * necessary, and removes the temporary directories of killed processes.
 */
struct staging *staging_open(const char *directory, GError **error);

/* Stages `contents` as the file `name`, which may start with charts/ or traces/. */
bool staging_add_file(struct staging *staging, const char *name, const GString *contents,
                      GError **error);

/*
 * Moves the staged files into `staging->directory`, and removes the previously generated files that
 * become stale.
 */
bool staging_commit(struct staging *staging, GError **error);

/* Frees `staging`, and discards any staged files that were not committed. */
void staging_free(struct staging *staging);
typedef struct staging Staging;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Staging, staging_free)

/* Returns a new string: the comment that marks the SVG, HTML, XML or Markdown file `name`. */
char *staging_format_marker(const char *name);

#endif
