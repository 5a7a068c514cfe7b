/* Lays out a chart as one plot, as rows or as a grid of panels. */
#ifndef REPORT_CHART_LAYOUT_H
#define REPORT_CHART_LAYOUT_H

#include "report/chart/gnuplot_script.h"

/*
 * Returns the script that renders `chart`. The caller releases the script with
 * gnuplot_script_clear().
 */
struct gnuplot_script chart_build_script(const struct chart *chart);

#endif
