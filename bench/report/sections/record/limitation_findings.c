#include "report/sections/record/limitation_findings.h"

#include "report/cells.h"

#include <stdarg.h>

G_GNUC_PRINTF(3, 4)
static void add_formatted_warning(struct document *document, const char *topic, const char *format,
                                  ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    document_add_warning(document, topic, text);
}

static void add_program_status_findings(struct document *document, const struct profile *profile)
{
    if (*profile->failure)
        add_formatted_warning(document, "Failed", "%s %s. The profile covers its run until then.",
                              profile->program_name, profile->failure);
    if (profile->stop_signal)
        document_add_finding(document, "Stopped", "%s ran until it received signal %d.",
                             profile->program_name, profile->stop_signal);
    for (size_t i = 0; i < profile->warnings->len; i++)
        document_add_warning(document, "Not profiled", profile->warnings->pdata[i]);
}

static void add_array_limitations(struct document *document,
                                  const struct profile_limitations *limitations)
{
    if (limitations->unfinished_array_count)
        add_formatted_warning(document, "Unfinished",
                              "Arrays whose final length was not measured count as full: %s.",
                              format_count(limitations->unfinished_array_count).text);
    if (limitations->estimated_array_count)
        add_formatted_warning(document, "Estimated",
                              "About %s arrays that never grew were counted from a sample, since "
                              "they preceded the first growth at their call site.",
                              format_count(limitations->estimated_array_count).text);
}

static void add_trace_limitations(struct document *document,
                                  const struct profile_limitations *limitations)
{
    if (limitations->guessed_trace_count)
        document_add_finding(
            document, "Inferred",
            "Bulk appends, reserves or pops are inferred from sizes in %zu of %zu traces.",
            limitations->guessed_trace_count, limitations->trace_count);
    if (limitations->sampled_trace_count)
        document_add_finding(document, "Sampled",
                             "%zu of %zu traces are samples. The totals count every array.",
                             limitations->sampled_trace_count, limitations->trace_count);
    if (limitations->mismatched_trace_count)
        add_formatted_warning(document, "No policy",
                              "At %zu of %zu call sites no policy explains every resize, so a "
                              "replay of the trace makes trace_reallocs resizes instead.",
                              limitations->mismatched_trace_count, limitations->trace_count);
    if (limitations->missing_trace_count)
        add_formatted_warning(document, "Not stored",
                              "%zu traces could not be written; the disk may be full.",
                              limitations->missing_trace_count);
}

void add_profile_limitations(struct document *document, const struct profile *profile,
                             const struct profile_limitations *limitations)
{
    add_program_status_findings(document, profile);
    add_array_limitations(document, limitations);
    add_trace_limitations(document, limitations);
    g_autofree char *file_names = g_strjoinv(", ", (char **)limitations->files_without_lines);
    if (*file_names)
        document_add_finding(document, "Symbols",
                             "There are no debug symbols for %s, so its frames are offsets. "
                             "Build with -g and do not strip, or install the -dbgsym package.",
                             file_names);
}
