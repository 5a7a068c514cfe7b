/* The findings on which subject has the lowest time and unused capacity on single workloads. */
#ifndef REPORT_SECTIONS_RUN_WORKLOAD_FINDINGS_H
#define REPORT_SECTIONS_RUN_WORKLOAD_FINDINGS_H

#include "report/document.h"

void add_workload_findings(struct document *document, const GPtrArray *groups);

#endif
