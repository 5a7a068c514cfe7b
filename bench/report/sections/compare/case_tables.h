/* The tables of a comparison, each with one row for each case. */
#ifndef REPORT_SECTIONS_COMPARE_CASE_TABLES_H
#define REPORT_SECTIONS_COMPARE_CASE_TABLES_H

#include "analysis/comparison.h"
#include "report/document.h"

/* Adds the time and memory tables of `comparison` to `document`, and fills `document->data`. */
void add_comparison_tables(struct document *document, const struct subject_comparison *comparison);

#endif
