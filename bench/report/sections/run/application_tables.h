/* The chapter with the chart and the tables of the application workloads. */
#ifndef REPORT_SECTIONS_RUN_APPLICATION_TABLES_H
#define REPORT_SECTIONS_RUN_APPLICATION_TABLES_H

#include "analysis/application_ranking.h"
#include "report/document.h"

/*
 * Adds the chapter on application workloads to `document`, unless `applications->overall` is empty.
 * If `is_brief`, terminal output omits the time table.
 */
void add_application_workload_chapter(struct document *document, const struct run *run,
                                      const struct application_ranking *applications,
                                      bool is_brief);

#endif
