/* Formats the call sites of a profile as tables. */
#ifndef REPORT_SECTIONS_RECORD_CALL_SITE_TABLES_H
#define REPORT_SECTIONS_RECORD_CALL_SITE_TABLES_H

#include "report/document.h"
#include "results/profile.h"

/*
 * Returns the source location of `call_site` as a new string. If it is unknown, returns as many of
 * the innermost user frames as fit in `max_length` bytes, but at least one.
 */
char *format_call_site_location(const struct call_site *call_site, size_t max_length);

/*
 * In a custom container, the source location of `call_site` is often a helper that many arrays
 * share. Returns the location of its caller as a new string, or NULL for any other call site.
 */
char *format_call_site_caller(const struct call_site *call_site);

/*
 * Adds the call site tables of `profile` to `document`, and sets `document->data` for CSV and JSON.
 */
void add_call_site_tables(struct document *document, const struct profile *profile);

#endif
