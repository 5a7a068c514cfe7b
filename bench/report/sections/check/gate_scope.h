/* Describes the subjects, workloads and layers that the gate checked, and what it did not check. */
#ifndef REPORT_SECTIONS_CHECK_GATE_SCOPE_H
#define REPORT_SECTIONS_CHECK_GATE_SCOPE_H

#include "analysis/gate.h"
#include "report/document.h"

void add_gate_scope_section(struct document *document, const struct run *run,
                            const struct gate_result *gate);

#endif
