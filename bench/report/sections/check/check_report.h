/* The report of `growbench check`. */
#ifndef REPORT_SECTIONS_CHECK_CHECK_REPORT_H
#define REPORT_SECTIONS_CHECK_CHECK_REPORT_H

#include "report/document.h"

/* Builds the report of the regression checks in `run`. The caller frees the document. */
struct document *build_check_report(const struct run *run);

#endif
