/* The charts of one metric against n. */
#ifndef REPORT_SECTIONS_RUN_METRIC_CHARTS_H
#define REPORT_SECTIONS_RUN_METRIC_CHARTS_H

#include "analysis/series_group.h"
#include "report/document.h"

/*
 * Adds charts of all metrics for `main_group`, and for each other group the charts whose `scope`
 * includes it. With `is_brief`, omits the secondary metrics and the groups that another chart
 * shows: the application workloads and, with `has_pop_chart`, the pop workloads.
 */
void add_metric_charts(struct document *document, const GPtrArray *groups,
                       const struct series_group *main_group, bool is_brief, bool has_pop_chart);

#endif
