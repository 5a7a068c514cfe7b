/* The findings about B's time: one for each allocator, and whether the allocators agree. */
#ifndef REPORT_SECTIONS_COMPARE_TIME_FINDINGS_H
#define REPORT_SECTIONS_COMPARE_TIME_FINDINGS_H

#include "analysis/comparison.h"
#include "report/document.h"

void add_time_findings(struct document *document, const struct subject_comparison *comparison);

#endif
