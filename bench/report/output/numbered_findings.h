/* Renders the numbered findings of a document in each output format. */
#ifndef REPORT_OUTPUT_NUMBERED_FINDINGS_H
#define REPORT_OUTPUT_NUMBERED_FINDINGS_H

#include "report/document.h"

/* Prints each element of `findings`, a struct numbered_finding, to stdout after an empty line. */
void print_numbered_findings(const GArray *findings);

/* These two functions append `findings` to `output` as an ordered list, unless there are none. */
void append_markdown_numbered_findings(GString *output, const GArray *findings);
void append_html_numbered_findings(GString *output, const GArray *findings);

#endif
