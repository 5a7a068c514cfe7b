/* Builds the document for a stored run. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "report/document.h"

/* Returns a new document of the kind that matches `run`, whose results must be sorted. */
struct document *build_report(const struct run *run);

/* Returns a new document that compares two runs, which were read from `directories`. */
struct document *build_run_comparison_report(const struct run *const runs[2],
                                             const char *const directories[2]);

#endif
