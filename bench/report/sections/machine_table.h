/* The table that describes the machine, the build and the tools of a run. */
#ifndef REPORT_SECTIONS_MACHINE_TABLE_H
#define REPORT_SECTIONS_MACHINE_TABLE_H

#include "report/document.h"

/*
 * Adds the machine table to `document`. If `other_run` is not NULL, the table shows `run` as A and
 * `other_run` as B.
 */
void add_machine_table(struct document *document, const struct run *run,
                       const struct run *other_run);

#endif
