/*
 * Resolves specs to subject descriptors. A descriptor is valid until the process exits, and equal
 * subjects have the same address.
 */
#ifndef DRIVER_CASES_SUBJECTS_H
#define DRIVER_CASES_SUBJECTS_H

#include "policy/spec.h"
#include "results/case_key.h"
#include "subjects/catalog.h"

const struct subject *get_policy_subject(const struct policy_spec *policy_spec);

/*
 * Returns the subject for `spec`, which is the name of a built-in container, or file:ADAPTER if
 * `is_from_command_line`. Does not compile the adapter. Returns NULL and sets `error` if `spec` is
 * invalid.
 */
const struct subject *subject_open_container(const char *spec, bool is_from_command_line,
                                             GError **error);

/*
 * Returns the subject for `spec`, which is a policy spec or peer:CONTAINER. The peer: prefix is
 * optional for a built-in container whose name is not also a policy's. Returns NULL and sets
 * `error` if `spec` is invalid.
 */
const struct subject *subject_open_spec(const char *spec, bool is_from_command_line,
                                        GError **error);

/* Returns whether `spec` starts with "file:", in any letter case. */
bool is_file_spec(const char *spec);

static inline bool subject_is_container(const struct subject *subject)
{
    return subject->role != ROLE_POLICY;
}

static inline struct subject_id subject_get_id(const struct subject *subject)
{
    return (struct subject_id){.name = subject->name,
                               .is_container = subject_is_container(subject)};
}

#endif
