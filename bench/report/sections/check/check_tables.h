/* Lists the gate's individual checks. */
#ifndef REPORT_SECTIONS_CHECK_CHECK_TABLES_H
#define REPORT_SECTIONS_CHECK_CHECK_TABLES_H

#include "analysis/gate.h"
#include "report/document.h"

/*
 * Adds the human-readable tables of `gate->checks` to `document`, and fills `document->data` and
 * `document->tests`.
 */
void add_check_tables(struct document *document, const struct run *run,
                      const struct gate_result *gate);

#endif
