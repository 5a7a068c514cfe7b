/* Formats a profile's verdict, and what was examined to reach it, as findings. */
#ifndef REPORT_SECTIONS_RECORD_VERDICT_FINDINGS_H
#define REPORT_SECTIONS_RECORD_VERDICT_FINDINGS_H

#include "analysis/profile_assessment.h"
#include "report/document.h"

/* Adds to `document` findings for the `verdict`, `unlisted_count` and `totals` of `assessment`. */
void add_verdict_findings(struct document *document, const struct profile *profile,
                          const struct profile_assessment *assessment);

#endif
