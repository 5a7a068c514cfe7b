#include "cli/options.h"

#include "util/names.h"
#include "util/number.h"

#include <string.h>

constexpr size_t MIN_SAMPLE_COUNT = 2;
constexpr size_t MAX_SAMPLE_COUNT = 1000;
constexpr size_t DEFAULT_SAMPLE_COUNT = 5;
constexpr size_t DEFAULT_MEMORY_BYTES = (size_t)2 << 30;

/* The option strings that parse_common_option_values() parses. An unset option is NULL. */
struct unparsed_options {
    char *format, *budget, *memory, *timeout, *samples;
};

static void unparsed_options_clear(struct unparsed_options *unparsed)
{
    g_free(unparsed->format);
    g_free(unparsed->budget);
    g_free(unparsed->memory);
    g_free(unparsed->timeout);
    g_free(unparsed->samples);
}

static bool parse_output_format(const char *text, enum output_format *format, GError **error)
{
    static const char *const names[] = {"table", "csv", "json", nullptr};
    const int index = name_require_index("format", text, names, error);
    if (index < 0)
        return false;
    *format = (enum output_format)index;
    return true;
}

static bool parse_seconds(const char *option, const char *text, double *seconds, GError **error)
{
    if (parse_double(text, false, seconds) || *seconds <= 0)
        return FAIL(error, EXIT_USAGE, "%s: '%s' is not a number of seconds above 0", option, text);
    return true;
}

/*
 * Parses `text`, the value of --memory, into `*bytes`. Accepts a binary unit suffix, such as G, GB
 * or GiB, and removes the suffix from `text`.
 */
static bool parse_memory_size(char *text, size_t *bytes, GError **error)
{
    static const char prefixes[] = "KMGT";
    size_t multiplier = 1;
    char *unit = strpbrk(text, "KMGTkmgt");
    if (unit && (!unit[1] || g_ascii_strcasecmp(unit + 1, "B") == 0 ||
                 g_ascii_strcasecmp(unit + 1, "iB") == 0)) {
        const ptrdiff_t prefix_index = strchr(prefixes, g_ascii_toupper(*unit)) - prefixes;
        multiplier <<= 10 * (prefix_index + 1);
        *unit = '\0';
    }
    if (!parse_size_option("--memory", g_strstrip(text), bytes, error))
        return false;
    *bytes = grow_mul_saturating(*bytes, multiplier);
    return true;
}

static bool parse_sample_count(const char *text, size_t *sample_count, GError **error)
{
    if (!parse_size_option("--samples", text, sample_count, error))
        return false;
    if (*sample_count < MIN_SAMPLE_COUNT || *sample_count > MAX_SAMPLE_COUNT)
        return FAIL(error, EXIT_USAGE, "--samples %s: out of range; use %zu to %zu", text,
                    MIN_SAMPLE_COUNT, MAX_SAMPLE_COUNT);
    return true;
}

static bool parse_common_option_values(struct options *options,
                                       const struct unparsed_options *unparsed, GError **error)
{
    struct measurement_options *measurement = &options->measurement;
    struct budget *budget = &measurement->plan.budget;
    if (unparsed->format && !parse_output_format(unparsed->format, &options->format, error))
        return false;
    if (unparsed->budget && !parse_seconds("--budget", unparsed->budget, &budget->seconds, error))
        return false;
    if (unparsed->timeout &&
        !parse_seconds("--timeout", unparsed->timeout, &measurement->timeout_seconds, error))
        return false;
    if (unparsed->memory && !parse_memory_size(unparsed->memory, &budget->bytes, error))
        return false;
    if (unparsed->samples)
        return parse_sample_count(unparsed->samples, &measurement->plan.sample_count, error);
    return true;
}

/* Adds the common options in `group_mask` to `context`, followed by --format and the operands. */
static void add_common_options(GOptionContext *context, unsigned group_mask,
                               struct options *options, struct unparsed_options *unparsed)
{
    char ***axis_values = options->measurement.axes.values;
    const struct {
        enum option_group group;
        GOptionEntry entry;
    } grouped_entries[] = {
        {OPTION_GROUP_SUBJECTS,
         DEFINE_REPEATABLE_OPTION(
             "policy", &axis_values[AXIS_POLICY],
             "Growth policy: a name, or geometric:, linear:, cpython:, expr: or file:; repeatable",
             "SPEC")},
        {OPTION_GROUP_SUBJECTS,
         DEFINE_REPEATABLE_OPTION("peer", &axis_values[AXIS_CONTAINER],
                                  "Container: a built-in name, or file:ADAPTER; repeatable",
                                  "PEER")},
        {OPTION_GROUP_SUBJECTS,
         DEFINE_STRING_OPTION("suite", &options->measurement.suite,
                              "Suite name or file; the axis options override its values", "SUITE")},
        {OPTION_GROUP_AXES,
         DEFINE_REPEATABLE_OPTION("workload", &axis_values[AXIS_WORKLOAD],
                                  "Workload; repeatable (default: append; compare and tune use the "
                                  "application workloads)",
                                  "SPEC")},
        {OPTION_GROUP_AXES,
         {"size", 'n', 0, G_OPTION_ARG_FILENAME_ARRAY, &axis_values[AXIS_N],
          "Element counts, such as 1000,1e6 (default: 10 to 1e6, or the workload's size)", "LIST"}},
        {OPTION_GROUP_AXES, DEFINE_REPEATABLE_OPTION(
                                "elem-size", &axis_values[AXIS_ELEM_SIZE],
                                "Element sizes in bytes (default: the workload's, or 8)", "LIST")},
        {OPTION_GROUP_AXES,
         DEFINE_REPEATABLE_OPTION("layout", &axis_values[AXIS_LAYOUT],
                                  "Memory layouts: flat, offset, ring, segmented or inline:K",
                                  "LIST")},
        {OPTION_GROUP_AXES,
         DEFINE_REPEATABLE_OPTION(
             "move", &axis_values[AXIS_RESIZE_METHOD],
             "Resize methods: own (the policy's default), realloc, copy, remap, tiered or pool",
             "LIST")},
        {OPTION_GROUP_AXES,
         DEFINE_REPEATABLE_OPTION(
             "malloc", &axis_values[AXIS_ALLOCATOR],
             "Allocators: system, jemalloc, mimalloc, tcmalloc, system-4k or system-huge", "LIST")},
        {OPTION_GROUP_OUTPUT,
         DEFINE_STRING_OPTION("out", &options->output_directory, "Output directory", "DIR")},
        {OPTION_GROUP_LIMITS,
         DEFINE_STRING_OPTION("budget", &unparsed->budget,
                              "Skip a case whose estimated time exceeds SECONDS", "SECONDS")},
        {OPTION_GROUP_LIMITS,
         DEFINE_STRING_OPTION("memory", &unparsed->memory,
                              "Skip a case whose estimated memory exceeds BYTES (default: 2G)",
                              "BYTES")},
        {OPTION_GROUP_LIMITS, DEFINE_STRING_OPTION("timeout", &unparsed->timeout,
                                                   "Timeout for each worker process", "SECONDS")},
        {OPTION_GROUP_SAMPLES,
         DEFINE_STRING_OPTION("samples", &unparsed->samples,
                              "Samples per metric, each in a new process (default: 5)", "N")},
        {OPTION_GROUP_FOCUS,
         DEFINE_STRING_OPTION("focus", &options->focus_name,
                              "Subject that the report compares with all others", "NAME")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(grouped_entries); i++) {
        const GOptionEntry entries[] = {grouped_entries[i].entry, G_OPTION_ENTRY_NULL};
        if (group_mask & grouped_entries[i].group)
            g_option_context_add_main_entries(context, entries, nullptr);
    }

    const GOptionEntry universal_entries[] = {
        DEFINE_STRING_OPTION("format", &unparsed->format,
                             "Output format; csv and json include every column", "table|csv|json"),
        DEFINE_REPEATABLE_OPTION(G_OPTION_REMAINING, &options->operands, nullptr, nullptr),
        G_OPTION_ENTRY_NULL,
    };
    g_option_context_add_main_entries(context, universal_entries, nullptr);
}

static bool check_operand_count(char **operands, const struct usage *usage, const char *command,
                                GError **error)
{
    const size_t operand_count = g_strv_length(operands);
    if (operand_count > usage->max_operand_count)
        return FAIL(error, EXIT_USAGE, "unexpected argument '%s'; see %s --help",
                    operands[usage->max_operand_count], command);
    if (operand_count < usage->min_operand_count)
        return FAIL(error, EXIT_USAGE, "usage: %s %s, as in %s %s", command, usage->operands,
                    command, usage->example);
    return true;
}

static bool parse_arguments(struct options *options, struct unparsed_options *unparsed,
                            const struct usage *usage, char **argv, GError **error)
{
    g_autofree char *command = g_strconcat("growbench ", argv[0], nullptr);
    g_autofree char *example = g_strdup_printf("Example:\n  %s %s\n", command, usage->example);
    g_set_prgname(command);
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, example);
    g_option_context_set_strict_posix(context, usage->ends_with_command);
    if (usage->extra_entries)
        g_option_context_add_main_entries(context, usage->extra_entries, nullptr);
    add_common_options(context, usage->option_groups, options, unparsed);

    g_auto(GStrv) arguments = g_strdupv(argv); /* GOption modifies the array. */
    g_autoptr(GError) parse_error = nullptr;
    if (!g_option_context_parse_strv(context, &arguments, &parse_error))
        return FAIL(error, EXIT_USAGE, "%s; see %s --help", parse_error->message, command);
    if (!options->operands)
        options->operands = g_new0(char *, 1);
    return check_operand_count(options->operands, usage, command, error);
}

bool options_parse(struct options *options, const struct usage *usage, char **argv, GError **error)
{
    *options = (struct options){
        .measurement.arguments = argv + 1,
        .measurement.plan = {.budget.bytes = DEFAULT_MEMORY_BYTES,
                             .sample_count = DEFAULT_SAMPLE_COUNT},
        .format = FORMAT_TABLE,
    };
    struct unparsed_options unparsed = {};
    const bool ok = parse_arguments(options, &unparsed, usage, argv, error) &&
                    parse_common_option_values(options, &unparsed, error);
    unparsed_options_clear(&unparsed);
    return ok;
}

void options_clear(struct options *options)
{
    g_strfreev(options->operands);
    axes_clear(&options->measurement.axes);
    g_free(options->measurement.suite);
    g_free(options->output_directory);
    g_free(options->focus_name);
}

const char *options_get_output_directory(const struct options *options,
                                         const char *default_directory)
{
    return options->output_directory ? options->output_directory : default_directory;
}
