/*
 * The findings and tables that compare the --focus subject with its competitors, and policies with
 * references.
 */
#ifndef REPORT_SECTIONS_RUN_FOCUS_FINDINGS_H
#define REPORT_SECTIONS_RUN_FOCUS_FINDINGS_H

#include "analysis/application_ranking.h"
#include "report/document.h"

/* Adds a finding to `document` for each result of compute_overall_speedups() on `applications`. */
void add_overall_speedup_findings(struct document *document,
                                  const struct application_ranking *applications);

/*
 * Adds to `document` a chapter of ratio tables for all `groups`. Adds a finding to the first
 * chapter for each comparison that satisfies is_primary_focus_comparison(), and leaves that chapter
 * selected.
 */
void add_focus_comparisons(struct document *document, const struct run *run,
                           const GPtrArray *groups);

/* Adds a finding for each reference on the append workload. */
void add_reference_findings(struct document *document, const GPtrArray *groups);

#endif
