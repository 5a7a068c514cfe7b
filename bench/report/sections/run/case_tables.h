/* The tables that list a run's cases and their metrics. */
#ifndef REPORT_SECTIONS_RUN_CASE_TABLES_H
#define REPORT_SECTIONS_RUN_CASE_TABLES_H

#include "report/document.h"

/* Returns a new table with a row for each case of `run`, for CSV and JSON output. */
struct table *build_case_data_table(const struct run *run);

/*
 * Adds a table of the main metrics for each element of `groups`, or overview tables if `run` has
 * more than MAX_LISTED_CASES cases.
 */
void add_terminal_case_tables(struct document *document, const struct run *run,
                              const GPtrArray *groups);

/* Adds an HTML chapter with a table of all metrics for each element of `groups`. */
void add_case_chapter(struct document *document, const GPtrArray *groups);

#endif
