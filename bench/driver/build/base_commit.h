/*
 * Builds the base of the container gate: the user's adapters, compiled from one of their commits.
 */
#ifndef DRIVER_BUILD_BASE_COMMIT_H
#define DRIVER_BUILD_BASE_COMMIT_H

#include "driver/cases/case_list.h"

/*
 * Sets the `base_module` of each case in `list` from the commit `ref`. Every case must have an
 * adapter as its subject, and its `module` set. `shared_paths` holds the values of --shared, and
 * may be NULL.
 *
 * A base that included code from the work tree would hide any change to that code. This function
 * therefore fails if the base reads anything other than the commit's files, system files, the
 * adapter and `shared_paths`. It stores in `metadata` the commit hash, and the paths of the
 * adapters and shared files that the base read from outside the commit.
 */
bool base_commit_compile(struct case_list *list, const char *ref, char **shared_paths,
                         struct gate_metadata *metadata, GError **error);

#endif
