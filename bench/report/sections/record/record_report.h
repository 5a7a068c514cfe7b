/* The report of `growbench record`. */
#ifndef REPORT_SECTIONS_RECORD_RECORD_REPORT_H
#define REPORT_SECTIONS_RECORD_RECORD_REPORT_H

#include "report/document.h"
#include "results/run.h"

/* Returns a new document for the profile in `run`; the caller frees it. */
struct document *build_record_report(const struct run *run);

#endif
