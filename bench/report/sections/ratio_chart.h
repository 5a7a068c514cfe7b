/* A chart with one row for each paired test: the time ratio, its interval and the verdict. */
#ifndef REPORT_SECTIONS_RATIO_CHART_H
#define REPORT_SECTIONS_RATIO_CHART_H

#include "analysis/verdict_counts.h"
#include "report/document.h"

struct chart *ratio_chart_new(const char *name, const char *description, const char *ratio_label);
void ratio_chart_add_case(struct chart *chart, const char *case_name,
                          const struct paired_test *test);

/*
 * Adds `chart` to `document`, which takes ownership. The title states in how many cases
 * `head_label` is faster and slower, according to `counts`.
 */
void add_ratio_chart(struct document *document, struct chart *chart, const char *head_label,
                     const struct verdict_counts *counts);

#endif
