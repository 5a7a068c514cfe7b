#ifndef REPORT_CHART_SVG_H
#define REPORT_CHART_SVG_H

#include "report/chart/gnuplot_script.h"

/*
 * Sets `chart->svg` from `gnuplot_output`, the result of `script`. Replaces each placeholder by its
 * text, and gives each marker a <title> with its values.
 */
void chart_set_svg(struct chart *chart, const struct gnuplot_script *script,
                   const char *gnuplot_output);

#endif
