/* Renders a document in each output format. */
#ifndef REPORT_OUTPUT_OUTPUT_H
#define REPORT_OUTPUT_OUTPUT_H

#include "report/document.h"
#include "results/staging.h"

/*
 * Prints `document` to stdout. If `format` is CSV or JSON, prints `document->data` to stdout and
 * the warnings to stderr.
 */
void document_print(const struct document *document, enum output_format format);

/* Each function returns a new string. plot_charts() must have rendered the charts of `document`. */
GString *document_render_markdown(const struct document *document);
GString *document_render_html(const struct document *document, GError **error);
GString *document_render_junit(const struct document *document);

/* Adds the charts, report.html, summary.md and, for the gate, junit.xml to `staging`. */
bool document_stage_files(const struct document *document, struct staging *staging, GError **error);

#endif
