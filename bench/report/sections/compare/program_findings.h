/* The findings that predict what B saves in a profiled program. */
#ifndef REPORT_SECTIONS_COMPARE_PROGRAM_FINDINGS_H
#define REPORT_SECTIONS_COMPARE_PROGRAM_FINDINGS_H

#include "analysis/comparison.h"
#include "report/document.h"

/*
 * Adds to `document` the predicted CPU time and heap savings for each case of `comparison` that
 * replays a profiled call site.
 */
void add_predicted_saving_findings(struct document *document,
                                   const struct subject_comparison *comparison);

#endif
