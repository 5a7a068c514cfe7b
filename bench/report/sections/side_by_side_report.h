/* The report that shows two runs side by side. */
#ifndef REPORT_SECTIONS_SIDE_BY_SIDE_REPORT_H
#define REPORT_SECTIONS_SIDE_BY_SIDE_REPORT_H

#include "report/document.h"

/*
 * Returns a new document that compares `runs`, which were read from `directories`. The caller frees
 * the document. Both arrays have run A first, and then run B.
 */
struct document *build_side_by_side_report(const struct run *const runs[2],
                                           const char *const directories[2]);

#endif
