/* Parses a suite file: an INI file with a [suite] group and any number of case groups. */
#ifndef DRIVER_CASES_SUITE_FILE_H
#define DRIVER_CASES_SUITE_FILE_H

#include "driver/cases/case_group.h"

struct suite_group {
    char *name;
    struct case_group cases;
};

struct suite_file {
    char *directory;       /* The absolute path of the directory that contains the file. */
    char *summary;         /* NULL if unset. */
    char *focus;           /* The spec of the default --focus subject; NULL if unset. */
    char **includes;       /* Suite names or paths; NULL if unset. */
    double budget_seconds; /* The time limit per case; 0 if unset. */
    bool is_brief;
    GArray *groups; /* Of struct suite_group. */
};

/*
 * Parses the suite file at `path`. Returns NULL and sets `error` if the file is unreadable or
 * malformed. An unknown key and a duplicate key or group are errors, because they would otherwise
 * be ignored silently.
 */
struct suite_file *suite_file_read(const char *path, GError **error);
void suite_file_free(struct suite_file *file);

typedef struct suite_file SuiteFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SuiteFile, suite_file_free)

#endif
