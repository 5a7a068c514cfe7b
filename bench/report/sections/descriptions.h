/* Descriptions of a run's subjects and workloads. */
#ifndef REPORT_SECTIONS_DESCRIPTIONS_H
#define REPORT_SECTIONS_DESCRIPTIONS_H

#include "report/table.h"
#include "results/run.h"

/*
 * Returns a new table with the label and the description of each series in `series_list`. Omits
 * series that have no description. `column_names` is passed to table_new().
 */
struct table *build_subject_table(const char *column_names, const GPtrArray *series_list);

/*
 * Appends to `text` a line about `subject` of the form "ALIAS is LABEL (DEFINITION).", where
 * `alias` is, for example, "B".
 */
void append_subject_description(GString *text, const struct run *run, const char *alias,
                                struct subject_id subject, const char *label);

/*
 * Appends to `text` a phrase that describes the workloads of `run`, such as "the workloads a and b,
 * with n = 10 to 1e6 items".
 */
void append_workload_description(GString *text, const struct run *run);

#endif
