/* Formats a profile's recommendations as numbered findings. */
#ifndef REPORT_SECTIONS_RECORD_RECOMMENDATION_FINDINGS_H
#define REPORT_SECTIONS_RECORD_RECOMMENDATION_FINDINGS_H

#include "analysis/profile_assessment.h"
#include "report/document.h"

/* Adds to `document` a numbered finding for each listed recommendation of `assessment`. */
void add_recommendation_findings(struct document *document, const struct profile *profile,
                                 const struct profile_assessment *assessment);

#endif
