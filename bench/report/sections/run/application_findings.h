/* The findings that rank the subjects by time and peak heap over all application workloads. */
#ifndef REPORT_SECTIONS_RUN_APPLICATION_FINDINGS_H
#define REPORT_SECTIONS_RUN_APPLICATION_FINDINGS_H

#include "analysis/application_ranking.h"
#include "report/document.h"

/*
 * Adds a finding to `document` for each element of `applications->skipped_focus_series`: a workload
 * that the means omit because the --focus subject was skipped on it.
 */
void add_skipped_workload_findings(struct document *document,
                                   const struct application_ranking *applications);

/* Adds findings that rank the subjects by time and, unless `is_brief`, by peak heap. */
void add_application_workload_findings(struct document *document,
                                       const struct application_ranking *applications,
                                       bool is_brief);

#endif
