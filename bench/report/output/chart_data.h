#ifndef REPORT_OUTPUT_CHART_DATA_H
#define REPORT_OUTPUT_CHART_DATA_H

#include "report/chart/chart.h"

/*
 * Appends to `output` a <script> element with the JSON that data/report/charts.js draws. The JSON
 * holds the lines of all pages of one chart, whose first page is at `first_page_index` in `charts`.
 */
void append_chart_data(GString *output, const GPtrArray *charts, size_t first_page_index);

#endif
