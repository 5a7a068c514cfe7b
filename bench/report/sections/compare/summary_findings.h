/* Formats the summary of a comparison: its headline, and its finding on application workloads. */
#ifndef REPORT_SECTIONS_COMPARE_SUMMARY_FINDINGS_H
#define REPORT_SECTIONS_COMPARE_SUMMARY_FINDINGS_H

#include "analysis/comparison_summary.h"
#include "report/document.h"

void append_comparison_headline(GString *text, const struct run *run,
                                const struct comparison_summary *summary);

/*
 * Adds a finding with `summary->primary.time_ratio` to `document`, if at least two cases of
 * application workloads were timed.
 */
void add_application_workload_finding(struct document *document, const struct run *run,
                                      const struct comparison_summary *summary);

#endif
