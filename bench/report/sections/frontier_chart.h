/* Scatter charts of time against a second cost, with their Pareto frontier. */
#ifndef REPORT_SECTIONS_FRONTIER_CHART_H
#define REPORT_SECTIONS_FRONTIER_CHART_H

#include "report/document.h"

/*
 * Completes `chart` and adds it to `document`, which takes ownership. Each line of `chart` has at
 * most one point, with the cost as x and the time as y. The title names the line with the lowest
 * time and the line with the lowest `cost_name`.
 */
void add_frontier_chart(struct document *document, struct chart *chart, const char *cost_name);

#endif
