/* The warning about ops for which a policy was never verified against its original runtime. */
#ifndef REPORT_SECTIONS_UNRECORDED_OPS_H
#define REPORT_SECTIONS_UNRECORDED_OPS_H

#include "report/document.h"

/* Returns a new string that lists the unrecorded ops that `run` used, or NULL if there are none. */
char *format_unrecorded_ops(const struct run *run);

/*
 * Adds a warning to `document` with the result of format_unrecorded_ops() for `run`, unless the
 * result is NULL.
 */
void add_unrecorded_ops_warning(struct document *document, const struct run *run);

#endif
