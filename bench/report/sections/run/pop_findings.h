/* The findings and the chart on how the time of a tail pop and of a head pop grows with n. */
#ifndef REPORT_SECTIONS_RUN_POP_FINDINGS_H
#define REPORT_SECTIONS_RUN_POP_FINDINGS_H

#include "report/document.h"

void add_pop_findings(struct document *document, const GPtrArray *groups);

/*
 * Adds a chart of head pop and tail pop times to `document`, if `groups` has times of both
 * workloads with the same element size. Returns whether the chart was added.
 */
bool add_pop_chart(struct document *document, const GPtrArray *groups);

#endif
