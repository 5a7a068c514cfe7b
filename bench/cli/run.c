#include "cli/commands.h"
#include "cli/options.h"
#include "cli/publish.h"
#include "driver/runner/benchmark.h"

enum exit_status execute_run_command(char **argv, GError **error)
{
    static const struct usage usage = {
        .summary = "Measures the selected cases, and writes the results and a report to "
                   "results/latest.\nWithout --suite or an axis option, runs the default suite.",
        .example = "--policy tuned --peer std-vector --peer file:adapter.c -n 1e3,1e6",
        .option_groups = OPTION_GROUP_SUBJECTS | OPTION_GROUP_AXES | OPTION_GROUP_OUTPUT |
                         OPTION_GROUP_LIMITS | OPTION_GROUP_SAMPLES | OPTION_GROUP_FOCUS,
    };
    g_auto(Options) options = {};
    if (!options_parse(&options, &usage, argv, error))
        return EXIT_USAGE;
    const char *directory = options_get_output_directory(&options, "results/latest");
    if (!staging_check_directory(directory, error))
        return EXIT_USAGE;

    g_autoptr(Run) run = execute_benchmark(&options.measurement, options.focus_name, error);
    return run ? publish_run(run, directory, options.format, error) : EXIT_UNMEASURED;
}
