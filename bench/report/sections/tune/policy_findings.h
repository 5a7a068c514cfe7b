/* The headline and the findings about the policies that `growbench tune` recommends. */
#ifndef REPORT_SECTIONS_TUNE_POLICY_FINDINGS_H
#define REPORT_SECTIONS_TUNE_POLICY_FINDINGS_H

#include "analysis/tuning.h"
#include "report/document.h"

void add_policy_findings(struct document *document, const struct run *run,
                         const struct tuning_recommendation *recommendation);

/* Formats `candidate->unused_fraction` as a percentage, without the percent sign. */
struct short_string format_unused_percent(const struct tuning_candidate *candidate);

#endif
