/* Writes a command's report to the output directory, and then prints the report. */
#ifndef CLI_PUBLISH_H
#define CLI_PUBLISH_H

#include "report/output/output.h"
#include "results/run.h"
#include "results/staging.h"

/*
 * Writes `run` and its report to `directory`, prints the report in `format`, and returns the exit
 * status of `run`. If `directory` is NULL, or if writing fails, only prints the report; a failure
 * also sets `error`. A run without times, other than a check, does not replace an earlier run with
 * times, or a profile.
 */
enum exit_status publish_run(struct run *run, const char *directory, enum output_format format,
                             GError **error);

/*
 * Like publish_run(), but always replaces an earlier run. `staging` is an open staging area for
 * `directory`, which this function frees, or NULL to open a new one.
 */
enum exit_status publish_staged_run(struct run *run, struct staging *staging, const char *directory,
                                    enum output_format format, GError **error);

/*
 * Writes the files of `document` to `directory`, and prints `document` in `format`. If writing
 * fails, sets `error` and still prints.
 */
void publish_document(struct document *document, const char *directory, enum output_format format,
                      GError **error);

#endif
