/* The finding and the table about the inline capacities that `growbench tune` timed. */
#ifndef REPORT_SECTIONS_TUNE_INLINE_CAPACITY_FINDINGS_H
#define REPORT_SECTIONS_TUNE_INLINE_CAPACITY_FINDINGS_H

#include "analysis/inline_capacity.h"
#include "report/document.h"

/*
 * Adds a finding on `recommendation` and a table of its candidates to `document`, unless
 * `recommendation->candidates` is empty.
 */
void add_inline_capacity_section(struct document *document, const struct run *run,
                                 const struct inline_recommendation *recommendation);

#endif
