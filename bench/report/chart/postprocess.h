#ifndef REPORT_CHART_POSTPROCESS_H
#define REPORT_CHART_POSTPROCESS_H

#include "report/chart/chart.h"

/*
 * Merges equal lines of `chart`, marks overlapping ones, splits `chart` into pages of at most
 * CHART_MAX_SERIES lines and appends the pages to `pages`. A chart with no points adds no page.
 * Frees `chart`.
 */
void chart_postprocess(struct chart *chart, GPtrArray *pages);

#endif
