/* Lists the cases that failed, were skipped, or have missing or misleading measurements. */
#ifndef REPORT_SECTIONS_CASE_OUTCOMES_H
#define REPORT_SECTIONS_CASE_OUTCOMES_H

#include "report/document.h"

void add_failed_and_skipped_case_tables(struct document *document, const struct run *run);

#endif
