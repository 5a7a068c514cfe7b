/* The tables on append, tail pop and head pop, and the finding on the complexity of an append. */
#ifndef REPORT_SECTIONS_RUN_CORE_FINDINGS_H
#define REPORT_SECTIONS_RUN_CORE_FINDINGS_H

#include "analysis/core_operations.h"
#include "report/document.h"

/* Both functions add nothing if `core` has no subjects. */
void add_core_operation_tables(struct document *document, const struct core_operations *core);
void add_append_complexity_finding(struct document *document, const struct core_operations *core);

#endif
