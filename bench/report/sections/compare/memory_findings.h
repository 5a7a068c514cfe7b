/* The findings about B's heap, unused capacity and retained memory. */
#ifndef REPORT_SECTIONS_COMPARE_MEMORY_FINDINGS_H
#define REPORT_SECTIONS_COMPARE_MEMORY_FINDINGS_H

#include "analysis/comparison.h"
#include "report/document.h"

void add_memory_findings(struct document *document, const struct subject_comparison *comparison);

#endif
