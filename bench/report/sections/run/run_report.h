/* The report of `growbench run`. */
#ifndef REPORT_SECTIONS_RUN_RUN_REPORT_H
#define REPORT_SECTIONS_RUN_RUN_REPORT_H

#include "report/document.h"

/*
 * Builds the benchmark report of `run`, whose results must be sorted. The caller frees the
 * document.
 */
struct document *build_run_report(const struct run *run);

#endif
