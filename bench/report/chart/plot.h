#ifndef REPORT_CHART_PLOT_H
#define REPORT_CHART_PLOT_H

#include "report/chart/chart.h"

/* Runs gnuplot, and sets the `svg` of each chart in `charts` to its <svg> element. */
bool plot_charts(GPtrArray *charts, GError **error);

#endif
