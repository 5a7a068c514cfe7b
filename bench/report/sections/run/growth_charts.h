/* The charts of capacity and copy cost, which are computed exactly from the growth sequences. */
#ifndef REPORT_SECTIONS_RUN_GROWTH_CHARTS_H
#define REPORT_SECTIONS_RUN_GROWTH_CHARTS_H

#include "analysis/series_group.h"
#include "report/document.h"

/*
 * Adds the charts of capacity usage, amortized cost and capacity to `document`, each with a line
 * for every policy of `group` that has growth steps.
 */
void add_growth_charts(struct document *document, const struct series_group *group);

#endif
