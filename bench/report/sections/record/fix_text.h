/* Words the fix of a recommendation for its container and language. */
#ifndef REPORT_SECTIONS_RECORD_FIX_TEXT_H
#define REPORT_SECTIONS_RECORD_FIX_TEXT_H

#include "analysis/recommendations.h"

/* Returns the fix of `recommendation` as a new imperative phrase without a final period. */
char *format_fix_text(const struct recommendation *recommendation);

#endif
