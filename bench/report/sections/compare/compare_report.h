/* The report of `growbench compare`. */
#ifndef REPORT_SECTIONS_COMPARE_COMPARE_REPORT_H
#define REPORT_SECTIONS_COMPARE_COMPARE_REPORT_H

#include "report/document.h"

/*
 * Builds the report that compares subjects A and B of `run`, whose results must be sorted. The
 * caller frees the document.
 */
struct document *build_compare_report(const struct run *run);

#endif
