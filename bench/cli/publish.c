#include "cli/publish.h"

#include "analysis/exit_status.h"
#include "report/chart/plot.h"
#include "report/report.h"
#include "report/text.h"
#include "results/run_directory.h"

#include <stdio.h>

/*
 * Renders `charts` as SVG. Fails if a chart would overwrite a user's file in `directory`, or if
 * gnuplot fails.
 */
static bool render_charts(GPtrArray *charts, const char *directory, GError **error)
{
    for (size_t i = 0; i < charts->len; i++) {
        g_autofree char *path = chart_get_path(charts->pdata[i]);
        if (!staging_check_file_destination(directory, path, error))
            return false;
    }
    return plot_charts(charts, error);
}

/*
 * Adds the files of `document` to `staging`, and commits `staging`. If `document->charts` cannot be
 * rendered, this function fails, but first commits any staged measurements, with a report that has
 * no charts.
 */
static bool commit_document(struct document *document, struct staging *staging, GError **error)
{
    const bool has_measurements = staging->names->len > 0;
    g_autoptr(GError) chart_error = nullptr;
    if (!render_charts(document->charts, staging->directory, &chart_error))
        g_ptr_array_set_size(document->charts, 0);
    if (!chart_error || has_measurements) {
        if (!document_stage_files(document, staging, error) || !staging_commit(staging, error))
            return false;
    }
    if (chart_error)
        return FAIL(
            error, (int)error_get_exit_status(chart_error), "no charts: %s%s", chart_error->message,
            has_measurements ? "; the data is saved, and growbench report will draw them" : "");
    return true;
}

/*
 * Prints `document` in `format`. `directory` contains the files of `document`, and is NULL if none
 * were written.
 */
static void print_document(const struct document *document, enum output_format format,
                           const char *directory)
{
    document_print(document, format);
    (void)fflush(stdout);
    if (!directory)
        return;
    (void)fputc('\n', stderr);
    const unsigned chart_count = document->charts->len;
    if (chart_count == 0)
        print_diagnostic("Wrote %s: report.html and summary.md.", directory);
    else
        print_diagnostic("Wrote %s: report.html, summary.md and %u chart%s.", directory,
                         chart_count, get_plural_suffix(chart_count));
}

void publish_document(struct document *document, const char *directory, enum output_format format,
                      GError **error)
{
    struct staging *staging = staging_open(directory, error);
    const bool is_stored = staging && commit_document(document, staging, error);
    g_clear_pointer(&staging, staging_free);
    print_document(document, format, is_stored ? directory : nullptr);
}

enum exit_status publish_staged_run(struct run *run, struct staging *staging, const char *directory,
                                    enum output_format format, GError **error)
{
    if (directory && !staging)
        staging = staging_open(directory, error);
    /*
     * Build the report from the written files, so that `growbench report` later produces identical
     * output.
     */
    g_autoptr(Run) stored_run = nullptr;
    if (staging && run_directory_write(run, staging, error))
        stored_run = run_directory_read(staging->temporary_directory, error);
    run_sort_results(run);
    const struct run *reported_run = stored_run ? stored_run : run;

    g_autoptr(Document) document = build_report(reported_run);
    const bool is_stored = stored_run && commit_document(document, staging, error);
    g_clear_pointer(&staging, staging_free);
    print_document(document, format, is_stored ? directory : nullptr);
    return evaluate_exit_status(reported_run);
}

/* Returns whether `run` has no times, and would replace a timed run or a profile in `directory`. */
static bool would_overwrite_timed_run(const struct run *run, const char *directory)
{
    /* A failed check must overwrite the report of an earlier check that passed. */
    if (run_has_times(run) || run->metadata.kind == RUN_KIND_CHECK)
        return false;
    g_autoptr(Run) earlier_run = run_directory_read(directory, nullptr);
    return earlier_run && (run_has_times(earlier_run) || run_is_profile(earlier_run));
}

enum exit_status publish_run(struct run *run, const char *directory, enum output_format format,
                             GError **error)
{
    if (!directory || !would_overwrite_timed_run(run, directory))
        return publish_staged_run(run, nullptr, directory, format, error);
    const enum exit_status status = publish_staged_run(run, nullptr, nullptr, format, error);
    (void)fprintf(stderr,
                  "\nNo case was timed, so %s keeps its earlier run. To store this one, use "
                  "another --out.\n",
                  directory);
    return status;
}
