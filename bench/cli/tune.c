#include "driver/tune/tune.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/publish.h"
#include "util/number.h"

static bool parse_max_unused_fraction(const char *text, double *fraction, GError **error)
{
    struct grow_ratio ratio;
    if (parse_ratio(text, &ratio) || ratio.over > ratio.under)
        return FAIL(
            error, EXIT_USAGE,
            "--max-waste: '%s' is not a fraction of the allocated bytes; write it as 25%% or 0.25",
            text);
    *fraction = (double)ratio.over / ratio.under;
    return true;
}

enum exit_status execute_tune_command(char **argv, GError **error)
{
    g_auto(Options) options = {};
    g_autofree char *max_unused_fraction_text = nullptr;
    const GOptionEntry entries[] = {
        DEFINE_REPEATABLE_OPTION("policy", &options.measurement.axes.values[AXIS_POLICY],
                                 "Your current policy, to compare with the frontier; repeatable",
                                 "SPEC"),
        DEFINE_STRING_OPTION(
            "max-waste", &max_unused_fraction_text,
            "Maximum mean unused capacity in any case, as a fraction of the allocated bytes",
            "FRACTION"),
        G_OPTION_ENTRY_NULL,
    };
    const struct usage usage = {
        .summary = "Searches growth factors, initial capacities and shrink thresholds with the "
                   "model, then\ntimes the Pareto frontier. Without --layout, also searches inline "
                   "capacities.\nWithout --workload, uses the five application workloads. Writes "
                   "to results/tune.",
        .example = "--workload lengths:heap.csv --max-waste 25%",
        .option_groups =
            OPTION_GROUP_AXES | OPTION_GROUP_OUTPUT | OPTION_GROUP_LIMITS | OPTION_GROUP_SAMPLES,
        .extra_entries = entries,
    };
    if (!options_parse(&options, &usage, argv, error))
        return EXIT_USAGE;
    double max_unused_fraction = 1;
    if (max_unused_fraction_text &&
        !parse_max_unused_fraction(max_unused_fraction_text, &max_unused_fraction, error))
        return EXIT_USAGE;
    const char *directory = options_get_output_directory(&options, "results/tune");
    if (!staging_check_directory(directory, error))
        return EXIT_USAGE;

    g_autoptr(Run) run = execute_tuning(&options.measurement, max_unused_fraction, error);
    return run ? publish_run(run, directory, options.format, error) : EXIT_UNMEASURED;
}
