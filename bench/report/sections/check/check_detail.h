/* Formats the measurement or the error that determined a check's outcome. */
#ifndef REPORT_SECTIONS_CHECK_CHECK_DETAIL_H
#define REPORT_SECTIONS_CHECK_CHECK_DETAIL_H

#include "analysis/gate.h"

/*
 * Returns a new string that describes `check->cause`. If `is_brief`, a list of more than
 * MAX_LISTED_COUNTERS changed counters is reduced to those that have a table heading.
 */
char *format_check_detail(const struct run *run, const struct check_result *check, bool is_brief);

#endif
