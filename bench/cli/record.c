#include "cli/commands.h"
#include "cli/options.h"
#include "cli/publish.h"
#include "driver/runner/machine.h"
#include "profiler/preflight.h"
#include "profiler/profiler.h"
#include "results/run_directory.h"

#include <stdio.h>
#include <unistd.h>

/* Returns a new run with the machine's metadata, for a profile of `program`. */
static struct run *create_profile_run(const char *program)
{
    struct run *run = run_new();
    /* The arguments and the environment may contain private data, so they are not stored. */
    g_autofree char *program_name = g_path_get_basename(program);
    store_machine_metadata(run, RUN_KIND_RECORD, (char *[]){"--", program_name, nullptr});
    const char **properties = run->metadata.properties;
    properties[PROPERTY_GLIBC_TUNABLES] = "";
    /* Clear growbench's compiler and flags, which a reader would attribute to `program`. */
    properties[PROPERTY_COMPILER] = "";
    properties[PROPERTY_FLAGS] = "";
    return run;
}

/*
 * Profiles `command` and prints the report in `format`. If `has_existing_run`, writes the profile
 * to `output_directory` only if the profiling status is PROFILING_OK.
 */
static enum exit_status
profile_command_and_publish_report(char **command, bool has_native_frames_only,
                                   const char *output_directory, bool has_existing_run,
                                   enum output_format format, GError **error)
{
    g_autoptr(Run) run = create_profile_run(command[0]);
    struct profiling_result result;
    if (!profiler_run_command(command, has_native_frames_only, output_directory, &run->profile,
                              &result, error))
        return error_get_exit_status(*error);
    const bool is_interrupted = result.status == PROFILING_INTERRUPTED;
    const bool is_discarded = has_existing_run && result.status != PROFILING_OK;
    if (is_discarded)
        g_clear_pointer(&result.staging, staging_free);

    /* The profiled command writes to stdout, so the report is redirected to stderr. */
    (void)fflush(stdout);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const enum exit_status status = publish_staged_run(
        run, result.staging, is_discarded ? nullptr : output_directory, format, error);
    if (is_discarded)
        (void)fprintf(
            stderr,
            "\n%s, so %s keeps its earlier profile. To store this one, use another --out.\n",
            is_interrupted ? "The command was interrupted"
                           : "The run is incomplete and has no significant call site",
            output_directory);
    return is_interrupted ? EXIT_INTERRUPTED : status;
}

enum exit_status execute_record_command(char **argv, GError **error)
{
    gboolean has_native_frames_only = false;
    const GOptionEntry entries[] = {
        {"native", 0, 0, G_OPTION_ARG_NONE, &has_native_frames_only,
         "Profile the Python interpreter as a C program, instead of the script's lines", nullptr},
        G_OPTION_ENTRY_NULL};
    const struct usage usage = {
        .operands = "-- COMMAND [ARG...]",
        .summary = "Profiles the growth and element shifts of arrays, and estimates what a change "
                   "would save.\n"
                   "Writes to results/record, and prints the summary to standard error.",
        .example = "-- git log",
        .min_operand_count = 1,
        .max_operand_count = SIZE_MAX,
        .option_groups = OPTION_GROUP_OUTPUT,
        .extra_entries = entries,
        .ends_with_command = true};
    g_auto(Options) options = {};
    if (!options_parse(&options, &usage, argv, error))
        return EXIT_USAGE;

    const char *output_directory = options_get_output_directory(&options, "results/record");
    g_autoptr(Run) existing_run = run_directory_read(output_directory, nullptr);
    if (run_has_times(existing_run))
        return FAIL_STATUS(
            error, EXIT_USAGE,
            "%s holds a timed run, which the profile would replace; use another --out",
            output_directory);
    if (!staging_check_directory(output_directory, error) ||
        !staging_check_trace_destinations(output_directory, error))
        return EXIT_USAGE;
    g_autofree char *rejection_reason = preflight_check_program(options.operands[0]);
    if (rejection_reason)
        return FAIL_STATUS(error, EXIT_UNMEASURED, "cannot record: %s", rejection_reason);
    return profile_command_and_publish_report(options.operands, has_native_frames_only,
                                              output_directory, existing_run != nullptr,
                                              options.format, error);
}
