/* Selects a run's --focus subject, which its report compares with all other subjects. */
#ifndef DRIVER_RUNNER_FOCUS_H
#define DRIVER_RUNNER_FOCUS_H

#include "driver/cases/case_list.h"
#include "results/run.h"

/*
 * Returns the default --focus subject of `list`, which is the first of these that exists: a user's
 * adapter; `list->focus`, if it has a case; or, if `list` has containers and `list->is_brief` is
 * false, the first policy. Returns NULL otherwise.
 */
const struct subject *find_default_focus_subject(const struct case_list *list);

/*
 * Sets the --focus subject of `run` to the subject in its results that `name` identifies: by its
 * label, as peer:NAME, or by its full name. Compiles nothing. Returns false and sets `error` if
 * none matches.
 */
bool set_focus_subject_by_name(struct run *run, const char *name, GError **error);

#endif
