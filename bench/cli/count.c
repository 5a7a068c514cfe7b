#include "cli/commands.h"
#include "cli/options.h"
#include "driver/cases/suite.h"
#include "driver/runner/case_metadata.h"
#include "report/sections/count_table.h"
#include "report/sections/unrecorded_ops.h"
#include "report/text.h"

#include <stdio.h>

/*
 * Prints a row of counters for each policy case in `list` whose simulation succeeded. Then prints
 * any unrecorded ops to stderr.
 */
static void print_counters(const struct case_list *list, enum output_format format)
{
    g_autoptr(Run) run = run_new();
    g_autoptr(Table) table = create_count_table(format);
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        if (case_is_container(bench_case) || bench_case->simulation->error)
            continue;
        store_unrecorded_ops(run, bench_case);
        add_count_table_row(table, format, &bench_case->key, bench_case->policy_spec->label,
                            bench_case->simulation->counters);
    }
    print_count_table(table, format);
    (void)fflush(stdout);
    g_autofree char *unrecorded_ops = format_unrecorded_ops(run);
    if (unrecorded_ops)
        print_paragraph_to_stream(stderr, "Not recorded: ", unrecorded_ops);
}

enum exit_status execute_count_command(char **argv, GError **error)
{
    static const struct usage usage = {
        .summary = "Prints exact counters from the model, one row per case, without allocating the "
                   "arrays.",
        .example = "--policy cpython --policy doubling -n 1000,1e15",
        .option_groups = OPTION_GROUP_SUBJECTS | OPTION_GROUP_AXES,
    };
    g_auto(Options) options = {};
    if (!options_parse(&options, &usage, argv, error))
        return EXIT_USAGE;
    const struct axes *axes = &options.measurement.axes;
    if (axes->values[AXIS_CONTAINER])
        return FAIL_STATUS(error, EXIT_USAGE,
                           "--peer: the model counts policies, not containers; use growbench run "
                           "to measure a container's counters");

    g_autoptr(CaseList) list = suite_expand(options.measurement.suite, axes, error);
    if (!list || !case_list_simulate(list, error))
        return EXIT_USAGE;
    print_counters(list, options.format);
    return case_list_check_simulations(list, EXIT_OK, error) ? EXIT_OK : EXIT_FINDING;
}
