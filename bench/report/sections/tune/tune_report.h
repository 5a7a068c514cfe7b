/* The report of `growbench tune`. */
#ifndef REPORT_SECTIONS_TUNE_TUNE_REPORT_H
#define REPORT_SECTIONS_TUNE_TUNE_REPORT_H

#include "report/document.h"

/* Builds the report of the tuning results in `run`. The caller frees the document. */
struct document *build_tune_report(const struct run *run);

#endif
