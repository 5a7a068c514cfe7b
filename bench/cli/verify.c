#include "cli/commands.h"
#include "cli/options.h"
#include "driver/build/adapter.h"
#include "driver/build/prepare.h"
#include "policy/fit/verification.h"
#include "protocol/step_names.h"
#include "report/text.h"
#include "util/memory_file.h"
#include "util/subprocess.h"
#include "workload/file_workloads.h"
#include "workload/probe_workload.h"

#include <stdio.h>
#include <string.h>

constexpr size_t DEFAULT_ELEM_SIZE = 8;
constexpr int DEFAULT_PROBE_SIZE = 100000;
constexpr int MAX_PROBE_SIZE = 10000000;
constexpr int PROBE_TIMEOUT_SECONDS = 120;
constexpr size_t MIN_RANKING_ROW_COUNT = 5;

/* The option values of `verify`. An unset option is NULL. */
struct verify_flags {
    char **policies;
    char *container; /* --peer */
    char *elem_size;
    char *max_size; /* --up-to */
};

/*
 * Returns a new string that describes the first mismatch of `candidate`, or an empty string if
 * there is none. If `is_container`, the string has the array size instead of the line number,
 * because the trace is not printed.
 */
static char *format_first_mismatch(const struct replay_candidate *candidate, bool is_container)
{
    if (!candidate->mismatch_count)
        return g_strdup("");
    const struct replay_mismatch *mismatch = &candidate->first_mismatch;
    GString *text = g_string_new(nullptr);
    if (is_container)
        g_string_printf(text, "%s %zu, to size %zu: ", mismatch->op_name, mismatch->element_count,
                        mismatch->recorded_size);
    else
        g_string_printf(text, "line %zu, %s %zu on %.80s: ", mismatch->line_number,
                        mismatch->op_name, mismatch->element_count, mismatch->array_name);
    switch (mismatch->kind) {
    case MISMATCH_CAPACITY:
        g_string_append_printf(text, "capacity %zu recorded, %zu expected",
                               mismatch->recorded_capacity, mismatch->expected_capacity);
        break;
    case MISMATCH_SIZE:
        g_string_append_printf(text, "size %zu recorded, %zu expected", mismatch->recorded_size,
                               mismatch->expected_size);
        break;
    case MISMATCH_SIMULATION_ERROR:
        g_string_append(text, candidate->simulation.error->message);
        break;
    }
    return g_string_free(text, false);
}

static void print_policy_ranking(const struct trace_replay *replay, size_t max_row_count,
                                 bool is_container, enum output_format format)
{
    g_autoptr(Table) table =
        table_new(format == FORMAT_TABLE ? "policy|>rows|>mismatches|first mismatch"
                                         : "policy|>rows|>mismatches|first_mismatch|>first_line");
    for (size_t i = 0; i < MIN(max_row_count, replay->candidates->len); i++) {
        const struct replay_candidate *candidate = replay_get_candidate(replay, i);
        g_autofree char *first_mismatch = format_first_mismatch(candidate, is_container);
        table_add_cell(table, candidate->spec->text);
        table_add_cellf(table, "%zu", replay->observed_row_count);
        table_add_cellf(table, "%zu", candidate->mismatch_count);
        table_add_cell(table, first_mismatch);
        if (format != FORMAT_TABLE)
            table_add_cell(table, candidate->mismatch_count
                                      ? format_integer(candidate->first_mismatch.line_number).text
                                      : "");
    }
    table_print(table, format);
    (void)fflush(stdout);
}

static void print_fitted_policy(const struct verification *verification)
{
    const struct replay_candidate *best = replay_get_candidate(&verification->replay, 0);
    const size_t row_count = verification->replay.observed_row_count;
    if (best->spec != verification->fitted_spec) {
        (void)fprintf(stderr, "No policy matches, and no fitted rule is closer than the first.\n");
        return;
    }
    (void)fprintf(stderr, "No policy matches, so this rule was fitted: %s\n", best->spec->text);
    if (!best->mismatch_count) {
        (void)fprintf(stderr,
                      "It gets all %zu rows right, and --policy takes it. Sizes and ops that were "
                      "not seen may differ.\n",
                      row_count);
        return;
    }
    g_autoptr(GString) op_counts = g_string_new(nullptr);
    for (size_t op = 0; op <= STEP_LAST_OP; op++) {
        if (best->mismatch_counts_by_op[op])
            g_string_append_printf(op_counts, "%s%zu %s", op_counts->len ? ", " : "",
                                   best->mismatch_counts_by_op[op], step_op_names[op]);
    }
    (void)fprintf(stderr, "It still gets %zu of %zu rows wrong: %s.\n", best->mismatch_count,
                  row_count, op_counts->str);
}

static void print_verification_result(const struct verification *verification, bool is_container)
{
    const struct trace_replay *replay = &verification->replay;
    const size_t match_count = verification->match_count;
    if (verification->fitted_spec)
        print_fitted_policy(verification);
    else if (match_count > 1)
        (void)fprintf(stderr, "The first %zu policies all match: %s cannot tell them apart.\n",
                      match_count, is_container ? "the ops that it has" : "this trace");
    else if (match_count && verification->is_ranking)
        (void)fprintf(stderr, "Its rule is %s.\n", replay_get_candidate(replay, 0)->spec->text);
    else if (!match_count && replay->candidates->len > 1)
        (void)fprintf(stderr, "No policy matches this trace; the closest is first.\n");
}

/*
 * Prints the ops of `verification->replay` that were never recorded from a policy's runtime. Covers
 * each --policy, or only the first candidate if `verification->is_ranking`.
 */
static void print_unrecorded_ops(const struct verification *verification)
{
    const struct trace_replay *replay = &verification->replay;
    const size_t candidate_count = verification->is_ranking ? 1 : replay->candidates->len;
    for (size_t i = 0; i < candidate_count; i++) {
        const struct replay_candidate *candidate = replay_get_candidate(replay, i);
        g_autofree char *ops = simulation_format_unrecorded_ops(&candidate->simulation);
        if (ops)
            print_diagnostic("Not recorded from its runtime before, for %s: %s.",
                             candidate->spec->text, ops);
    }
}

/* Parses `text`, the value of --up-to or NULL, into `*probe_size`. */
static bool parse_probe_size(const char *text, size_t *probe_size, GError **error)
{
    *probe_size = DEFAULT_PROBE_SIZE;
    if (text && !parse_size_option("--up-to", text, probe_size, error))
        return false;
    if (!*probe_size || *probe_size > MAX_PROBE_SIZE)
        return FAIL(error, EXIT_USAGE, "--up-to %s is out of range; use 1 to %d", text,
                    MAX_PROBE_SIZE);
    return true;
}

/*
 * Runs `probe_case` in a worker. Returns the descriptor of an in-memory file that holds the trace,
 * or -1 on failure.
 */
static int run_probe_case(struct bench_case *probe_case, GError **error)
{
    g_autoptr(Workers) workers = workers_new(PROBE_TIMEOUT_SECONDS, error);
    if (!workers)
        return -1;
    g_autofree char *trace_text = workers_collect_capacity_trace(workers, probe_case, error);
    return trace_text ? memory_file_new(trace_text, strlen(trace_text), error) : -1;
}

/*
 * Runs the probe workload on `flags->container` with elements of `elem_size` bytes. Returns the
 * capacity trace as a new workload, or NULL with `error` set.
 */
static struct workload *collect_container_trace(const struct verify_flags *flags, size_t elem_size,
                                                GError **error)
{
    struct workload probe_workload = {.kind = &probe_workload_kind,
                                      .name = probe_workload_kind.name};
    struct simulation simulation = {};
    struct bench_case probe_case = {.key.elem_size = elem_size,
                                    .workload = &probe_workload,
                                    .uses_default_resize_method = true,
                                    .allocator = &allocators[0],
                                    .simulation = &simulation};
    if (!parse_probe_size(flags->max_size, &probe_case.n, error) ||
        !check_elem_size_timeable(elem_size, error))
        return nullptr;
    probe_case.subject = subject_open_container(flags->container, true, error);
    if (!probe_case.subject)
        return nullptr;
    probe_case.module = subject_ensure_module(probe_case.subject, elem_size, error);
    if (!probe_case.module)
        return nullptr;

    const int trace_fd = run_probe_case(&probe_case, error);
    if (trace_fd < 0) {
        g_prefix_error(error, "container '%s': ", probe_case.subject->name);
        return nullptr;
    }
    g_autofree char *path = memory_file_get_path(trace_fd);
    return workload_open_capacity_trace(path, error);
}

/* Opens the trace or the capacity list at `path`, which may have the prefix "trace:". */
static struct workload *open_trace_file(const char *path, GError **error)
{
    if (g_regex_match_simple("\\.(c|cc|cpp|cxx)$", path, G_REGEX_RAW, 0))
        return FAIL_NULL(error, EXIT_USAGE, "%s is not a trace; for an adapter, use --peer file:%s",
                         path, path);
    if (g_str_has_prefix(path, "trace:"))
        path += strlen("trace:");
    return workload_open_capacity_trace(path, error);
}

static enum exit_status verify_trace_or_container(const struct options *options,
                                                  const struct verify_flags *flags, GError **error)
{
    const char *path = options->operands[0];
    const bool is_container = flags->container;
    const bool is_usage_valid = is_container ? !path : path && !flags->max_size;
    if (!is_usage_valid)
        return FAIL_STATUS(
            error, EXIT_USAGE,
            "usage: growbench verify TRACE, or growbench verify --peer PEER [--up-to N]");
    size_t elem_size = DEFAULT_ELEM_SIZE;
    if (flags->elem_size && !parse_size_option("--elem-size", flags->elem_size, &elem_size, error))
        return EXIT_USAGE;
    if (!elem_size)
        return FAIL_STATUS(error, EXIT_USAGE, "--elem-size 0: an element has at least 1 byte");

    g_autoptr(Workload) trace = is_container ? collect_container_trace(flags, elem_size, error)
                                             : open_trace_file(path, error);
    if (!trace)
        return EXIT_USAGE;
    if (!is_container && !flags->elem_size)
        elem_size = trace->elem_size;
    g_auto(Verification) verification = {};
    if (!verification_run(&verification, trace, flags->policies, elem_size, error))
        return EXIT_USAGE;

    /*
     * A trace file must match an existing policy. For a container or a capacity list, a fitted
     * policy also counts as success.
     */
    const bool is_identification = is_container || trace->kind == &capacity_sequence_kind;
    const bool is_abridged =
        verification.is_ranking && is_identification && options->format == FORMAT_TABLE;
    print_policy_ranking(&verification.replay,
                         is_abridged ? grow_max(verification.match_count, MIN_RANKING_ROW_COUNT)
                                     : SIZE_MAX,
                         is_container, options->format);
    print_verification_result(&verification, is_container);
    if (!is_container)
        print_unrecorded_ops(&verification);
    return verification_is_successful(&verification, is_identification) ? EXIT_OK : EXIT_FINDING;
}

enum exit_status execute_verify_command(char **argv, GError **error)
{
    struct verify_flags flags = {};
    const GOptionEntry entries[] = {
        DEFINE_REPEATABLE_OPTION("policy", &flags.policies,
                                 "The policy to check (default: rank all built-in policies)",
                                 "SPEC"),
        DEFINE_STRING_OPTION("peer", &flags.container,
                             "Record a trace from this container: a name, or file:ADAPTER", "PEER"),
        DEFINE_STRING_OPTION("up-to", &flags.max_size,
                             "Maximum element count for --peer (default: 1e5)", "N"),
        DEFINE_STRING_OPTION("elem-size", &flags.elem_size,
                             "Element size in bytes (default: the trace's, or 8)", "N"),
        G_OPTION_ENTRY_NULL,
    };
    const struct usage usage = {
        .operands = "[TRACE]",
        .summary = "Identifies the policy of a trace, a list of capacities (- for standard input) "
                   "or a container.\nIf no built-in policy matches, fits one and prints its spec.",
        .example = "--peer file:adapter.c",
        .max_operand_count = 1,
        .extra_entries = entries};
    g_auto(Options) options = {};
    enum exit_status status = EXIT_USAGE;
    if (options_parse(&options, &usage, argv, error))
        status = verify_trace_or_container(&options, &flags, error);
    g_strfreev(flags.policies);
    g_free(flags.container);
    g_free(flags.elem_size);
    g_free(flags.max_size);
    return status;
}
