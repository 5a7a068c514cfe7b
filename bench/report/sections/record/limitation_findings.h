/* Formats the limitations of a profile as findings and warnings. */
#ifndef REPORT_SECTIONS_RECORD_LIMITATION_FINDINGS_H
#define REPORT_SECTIONS_RECORD_LIMITATION_FINDINGS_H

#include "analysis/profile_assessment.h"
#include "report/document.h"

/*
 * Adds to `document` findings for the program's termination status, the warnings of `profile`, and
 * each nonempty field of `limitations`.
 */
void add_profile_limitations(struct document *document, const struct profile *profile,
                             const struct profile_limitations *limitations);

#endif
