#include "driver/gate/check.h"
#include "analysis/gate.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/publish.h"
#include "driver/gate/baseline.h"
#include "report/text.h"
#include "util/intern.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/shell.h"

#include <stdio.h>
#include <string.h>

/* The parsed options that are specific to `check`. An unset option is NULL or false. */
struct check_flags {
    char *baseline, *base, *base_ref, *base_baseline, *only;
    char **layers, **slower, **shared;
    gboolean accept;
};

static void check_flags_clear(struct check_flags *flags)
{
    g_free(flags->baseline);
    g_free(flags->base);
    g_free(flags->base_ref);
    g_free(flags->base_baseline);
    g_free(flags->only);
    g_strfreev(flags->layers);
    g_strfreev(flags->slower);
    g_strfreev(flags->shared);
}

typedef struct check_flags CheckFlags;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CheckFlags, check_flags_clear)

static bool validate_flag_combination(const struct check_flags *flags,
                                      const struct check_options *check, bool has_adapter,
                                      GError **error)
{
    if (has_adapter && flags->base)
        return FAIL(error, EXIT_USAGE,
                    "--base names a growbench build, which has no earlier version of your adapter; "
                    "use --base-ref REF alone");
    if (flags->shared && !check->is_base_compiled)
        return FAIL(error, EXIT_USAGE, "--shared requires --peer file:ADAPTER --base-ref REF");
    if (check->is_base_compiled && (flags->accept || flags->baseline || flags->base_baseline))
        return FAIL(
            error, EXIT_USAGE,
            "an adapter is checked against --base-ref or against a baseline file; choose one");
    if (flags->accept && (flags->base || flags->only))
        return FAIL(error, EXIT_USAGE,
                    "--accept writes the whole baseline; leave out --base and --only");
    if (flags->slower && !flags->accept)
        return FAIL(error, EXIT_USAGE,
                    "--slower applies only when writing a baseline; pass it to %s",
                    get_accept_command(check->is_run_by_make));
    return true;
}

static bool is_valgrind_installed(void)
{
    g_autofree char *path = g_find_program_in_path("valgrind");
    return path != nullptr;
}

/*
 * Sets `check->has_layer` from `layer_arguments`, the values of --layer, which may be NULL. Fails
 * if a selected layer requires a base or valgrind that is missing.
 */
static bool select_check_layers(struct check_options *check, char **layer_arguments, GError **error)
{
    bool *has_layer = check->has_layer;
    if (check->is_accepting) {
        has_layer[LAYER_COUNTERS] = true;
        has_layer[LAYER_INSTRUCTIONS] = !layer_arguments && is_valgrind_installed();
        return true;
    }
    const bool has_base = check->base_directory || check->is_base_compiled;
    if (!layer_arguments) {
        has_layer[LAYER_COUNTERS] = true;
        has_layer[LAYER_INSTRUCTIONS] = has_base;
        has_layer[LAYER_TIME] = has_base;
    }
    for (char **name = layer_arguments; name && *name; name++) {
        const int layer = name_require_index("layer", *name, layer_names, error);
        if (layer < 0)
            return false;
        if (layer != LAYER_COUNTERS && !has_base)
            return FAIL(error, EXIT_USAGE,
                        "--layer %s needs a build to compare with; add --base BUILD_DIR, or %s",
                        *name,
                        check->is_run_by_make ? "use make check" : "for an adapter --base-ref REF");
        has_layer[layer] = true;
    }
    if (has_layer[LAYER_INSTRUCTIONS] && !is_valgrind_installed())
        return FAIL(error, EXIT_UNMEASURED,
                    "counting instructions needs valgrind; install it, or pass --layer counters "
                    "--layer time");
    return true;
}

/* Validates `flags`, and sets the fields of `check` to point to the strings in `flags`. */
static bool build_check_options(struct check_options *check, const struct check_flags *flags,
                                const struct axes *axes, GError **error)
{
    const bool has_adapter = axes_have_adapter(axes);
    *check = (struct check_options){
        .baseline_path = flags->baseline ? flags->baseline : "results/baseline.csv",
        .base_directory = flags->base,
        .base_ref = flags->base_ref,
        .base_baseline_path = flags->base_baseline,
        .only_case = flags->only,
        .slower_cases = flags->slower,
        .shared_paths = flags->shared,
        .is_accepting = flags->accept,
        .is_base_compiled = has_adapter && flags->base_ref,
        .is_run_by_make = !has_adapter && is_running_from_build_directory(),
    };
    if (!validate_flag_combination(flags, check, has_adapter, error) ||
        !select_check_layers(check, flags->layers, error))
        return false;
    if (flags->accept)
        return baseline_check_writable(check->baseline_path, flags->baseline != nullptr, error);
    return !flags->base || workers_check_directory(flags->base, error);
}

/*
 * Returns an interned shell command line: `prefix`, then `arguments` without `omitted_options` and
 * their values.
 */
static const char *format_command_line(const char *prefix, char **arguments,
                                       const char *const *omitted_options)
{
    g_autoptr(GString) line = g_string_new(prefix);
    for (char **argument = arguments; *argument; argument++) {
        g_autofree char *name = g_strndup(*argument, strcspn(*argument, "="));
        if (!g_strv_contains(omitted_options, name))
            shell_append_argument(line, *argument);
        else if (!strchr(*argument, '=') && argument[1])
            argument++; /* The value is the next argument. */
    }
    return intern_string(g_strchug(line->str));
}

/*
 * Stores `arguments`, and the layers and base ref of `check`, in `metadata`, from which the report
 * formats a command that reruns a single case.
 */
static void store_rerun_metadata(struct gate_metadata *metadata, char **arguments,
                                 const struct check_options *check)
{
#define PER_INVOCATION_OPTIONS "--only", "--layer", "--format", "--out"
    static const char *const omitted_from_rerun[] = {PER_INVOCATION_OPTIONS, nullptr};
    /* `make check` passes the --base options itself. */
    static const char *const omitted_from_make[] = {PER_INVOCATION_OPTIONS, "--base", "--base-ref",
                                                    "--base-baseline", nullptr};
    metadata->rerun_command = format_command_line("growbench check", arguments, omitted_from_rerun);
    metadata->make_arguments = format_command_line("", arguments, omitted_from_make);
    metadata->base_ref = intern_string(check->base_ref ? check->base_ref : "");
    metadata->is_run_by_make = check->is_run_by_make;
    memcpy(metadata->has_layer, check->has_layer, sizeof metadata->has_layer);
}

static enum exit_status accept_baseline(const struct options *options,
                                        const struct check_options *check, GError **error)
{
    g_autoptr(Run) run = execute_check(&options->measurement, check, error);
    if (!run || !baseline_write(run, check->baseline_path, check->slower_cases, error))
        return EXIT_UNMEASURED;
    print_diagnostic("Wrote %s with %u cases. Read its diff, and commit it with the change.",
                     check->baseline_path, run->results->len);
    if (!run_has_metric(run, METRIC_HEAP_BYTES))
        (void)fprintf(stderr, "It lacks " HEAP_NOT_OBSERVED ".\n");
    return EXIT_OK;
}

static enum exit_status check_for_regressions(const struct options *options,
                                              const struct check_options *check, GError **error)
{
    /*
     * With `check->is_base_compiled`, the working directory is the user's repository, so the report
     * is written only if --out is set.
     */
    const char *directory =
        options_get_output_directory(options, check->is_base_compiled ? nullptr : "results/check");
    if (directory && !staging_check_directory(directory, error))
        return EXIT_USAGE;
    g_autoptr(Run) run = execute_check(&options->measurement, check, error);
    if (!run)
        return EXIT_UNMEASURED;
    store_rerun_metadata(&run->metadata.gate, options->measurement.arguments, check);
    return publish_run(run, directory, options->format, error);
}

enum exit_status execute_check_command(char **argv, GError **error)
{
    g_auto(CheckFlags) flags = {};
    const GOptionEntry entries[] = {
        DEFINE_STRING_OPTION("baseline", &flags.baseline,
                             "File of accepted counters (default: results/baseline.csv)", "FILE"),
        DEFINE_STRING_OPTION("base", &flags.base,
                             "Also compare instructions and time with this growbench build",
                             "BUILD_DIR"),
        {"base-ref", 0, 0, G_OPTION_ARG_STRING, &flags.base_ref,
         "With --peer file:ADAPTER, the commit to compare with; otherwise the commit of --base",
         "REF"},
        DEFINE_STRING_OPTION("base-baseline", &flags.base_baseline,
                             "Baseline of --base; a case whose entry changed since may be slower",
                             "FILE"),
        DEFINE_REPEATABLE_OPTION(
            "shared", &flags.shared,
            "File or directory outside the commit that the base may read; repeatable", "PATH"),
        DEFINE_STRING_OPTION("only", &flags.only, "Check one case, by its name in the report",
                             "CASE"),
        DEFINE_REPEATABLE_OPTION("layer", &flags.layers, "Run only this kind of check; repeatable",
                                 "counters|instructions|time"),
        DEFINE_BOOLEAN_OPTION("accept", &flags.accept, "Write the baseline instead of checking it"),
        DEFINE_REPEATABLE_OPTION(
            "slower", &flags.slower,
            "With --accept, allow CASE to be slower although its counts are unchanged; repeatable",
            "CASE"),
        G_OPTION_ENTRY_NULL,
    };
    const struct usage usage = {
        .summary = "Detects performance regressions. Compares exact counters with a baseline, and\n"
                   "instructions and time with another build. Writes a report to results/check.\n"
                   "With --peer file:ADAPTER --base-ref REF, compares your container with that "
                   "commit,\nand writes files only if --out is set.",
        .example = "--peer file:adapter.c --base-ref origin/main",
        .option_groups = OPTION_GROUP_SUBJECTS | OPTION_GROUP_AXES | OPTION_GROUP_OUTPUT,
        .extra_entries = entries,
    };
    g_auto(Options) options = {};
    if (!options_parse(&options, &usage, argv, error))
        return EXIT_USAGE;
    struct check_options check;
    if (!build_check_options(&check, &flags, &options.measurement.axes, error))
        return EXIT_USAGE;
    return check.is_accepting ? accept_baseline(&options, &check, error)
                              : check_for_regressions(&options, &check, error);
}
