/* The findings that state the gate's overall result. */
#ifndef REPORT_SECTIONS_CHECK_GATE_SUMMARY_H
#define REPORT_SECTIONS_CHECK_GATE_SUMMARY_H

#include "analysis/gate.h"
#include "report/document.h"

void add_gate_summary(struct document *document, const struct run *run,
                      const struct gate_result *gate);

#endif
