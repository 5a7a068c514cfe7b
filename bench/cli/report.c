#include "report/report.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/publish.h"
#include "driver/runner/focus.h"
#include "results/run_directory.h"

static const char focus_usage_message[] = "--focus requires a single directory from growbench run";

/*
 * Fails if `directory` contains meta.json, so that the report of a stored run is not overwritten
 * with the report of a different run.
 */
static bool check_no_stored_run(const char *directory, GError **error)
{
    g_autofree char *metadata_path = g_build_filename(directory, "meta.json", nullptr);
    if (g_file_test(metadata_path, G_FILE_TEST_EXISTS))
        return FAIL(error, EXIT_USAGE,
                    "%s holds a run, and this report is not of that run; choose another --out",
                    directory);
    return true;
}

static bool is_same_path(const char *first, const char *second)
{
    g_autofree char *canonical_first = g_canonicalize_filename(first, nullptr);
    g_autofree char *canonical_second = g_canonicalize_filename(second, nullptr);
    return g_str_equal(canonical_first, canonical_second);
}

static enum exit_status publish_single_run_report(const struct options *options,
                                                  const char *run_directory, GError **error)
{
    g_autoptr(Run) run = run_directory_read(run_directory, error);
    if (!run)
        return EXIT_USAGE;
    if (options->focus_name && run->metadata.kind != RUN_KIND_RUN)
        return FAIL_STATUS(error, EXIT_USAGE, "%s", focus_usage_message);
    if (options->focus_name && !set_focus_subject_by_name(run, options->focus_name, error))
        return EXIT_USAGE;
    const char *output_directory = options_get_output_directory(options, run_directory);
    if (!is_same_path(output_directory, run_directory) &&
        !check_no_stored_run(output_directory, error))
        return EXIT_USAGE;

    g_autoptr(Document) document = build_report(run);
    publish_document(document, output_directory, options->format, error);
    return EXIT_OK;
}

static enum exit_status publish_side_by_side_report(const struct options *options, GError **error)
{
    const char *const run_directories[] = {options->operands[0], options->operands[1]};
    g_autoptr(Run) first_run = run_directory_read(run_directories[0], error);
    if (!first_run)
        return EXIT_USAGE;
    g_autoptr(Run) second_run = run_directory_read(run_directories[1], error);
    if (!second_run)
        return EXIT_USAGE;
    if (run_is_profile(first_run) || run_is_profile(second_run))
        return FAIL_STATUS(
            error, EXIT_USAGE,
            "a profile has no cases to show side by side; report each directory separately");
    if (options->focus_name)
        return FAIL_STATUS(error, EXIT_USAGE, "%s", focus_usage_message);
    const char *output_directory = options_get_output_directory(options, "results/side-by-side");
    if (!check_no_stored_run(output_directory, error))
        return EXIT_USAGE;

    /*
     * A container's label changes if a policy has the same name. Merging the policy lists makes the
     * labels equal in both runs.
     */
    metadata_merge_policies(&first_run->metadata, &second_run->metadata);
    metadata_merge_policies(&second_run->metadata, &first_run->metadata);
    g_autoptr(Document) document =
        build_run_comparison_report((const struct run *[]){first_run, second_run}, run_directories);
    publish_document(document, output_directory, options->format, error);
    return EXIT_OK;
}

enum exit_status execute_report_command(char **argv, GError **error)
{
    static const struct usage usage = {
        .operands = "[DIR [DIR]]",
        .summary = "Generates charts/*.svg, report.html and summary.md from a run directory "
                   "(default:\nresults/latest). With two directories, compares the runs in "
                   "results/side-by-side.",
        .example = "results/reference results/latest",
        .max_operand_count = 2,
        .option_groups = OPTION_GROUP_OUTPUT | OPTION_GROUP_FOCUS,
    };
    g_auto(Options) options = {};
    if (!options_parse(&options, &usage, argv, error))
        return EXIT_USAGE;
    switch (g_strv_length(options.operands)) {
    case 0:
        return publish_single_run_report(&options, "results/latest", error);
    case 1:
        return publish_single_run_report(&options, options.operands[0], error);
    default:
        return publish_side_by_side_report(&options, error);
    }
}
