#include "cli/commands.h"
#include "cli/options.h"
#include "cli/publish.h"
#include "driver/runner/comparison.h"

enum exit_status execute_compare_command(char **argv, GError **error)
{
    static const struct usage usage = {
        .operands = "A B",
        .summary = "Compares the time and memory of B with those of A, using a paired test.\n"
                   "Each is a policy spec, or a container: peer:NAME or peer:file:ADAPTER.\n"
                   "With the same policy twice and --layout X,Y, A runs in X and B in Y.\n"
                   "Writes a table and a chart for a pull request to results/compare.",
        .example = "doubling 'expr:MAX(need, cap + cap/2)'",
        .min_operand_count = 2,
        .max_operand_count = 2,
        .option_groups = OPTION_GROUP_AXES | OPTION_GROUP_OUTPUT | OPTION_GROUP_LIMITS,
    };
    g_auto(Options) options = {};
    if (!options_parse(&options, &usage, argv, error))
        return EXIT_USAGE;
    const char *directory = options_get_output_directory(&options, "results/compare");
    if (!staging_check_directory(directory, error))
        return EXIT_USAGE;

    g_autoptr(Run) run =
        execute_comparison(&options.measurement, options.operands[0], options.operands[1], error);
    return run ? publish_run(run, directory, options.format, error) : EXIT_UNMEASURED;
}
