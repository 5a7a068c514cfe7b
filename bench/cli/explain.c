#include "cli/commands.h"
#include "cli/options.h"
#include "policy/growth_summary.h"
#include "policy/lint/lint.h"
#include "report/cells.h"
#include "report/text.h"

#include <stdio.h>

constexpr size_t DEFAULT_MAX_SIZE = 1000000;
constexpr size_t DEFAULT_ELEM_SIZE = 8;

/* The numbers of leading and trailing rows that an abridged capacity table shows. */
constexpr size_t LEADING_ROW_COUNT = 24;
constexpr size_t TRAILING_ROW_COUNT = 4;
constexpr size_t MAX_UNABRIDGED_ROW_COUNT = 1000;

constexpr size_t DIAGRAM_APPEND_COUNT = 9;
constexpr size_t DIAGRAM_MAX_CAPACITY = 64;

struct explain_settings {
    size_t max_size; /* --up-to */
    size_t elem_size;
    bool is_max_size_explicit, is_elem_size_explicit;
    enum output_format format;
};

static void print_capacity_table(const GArray *capacities, bool is_abridged,
                                 enum output_format format)
{
    g_autoptr(Table) table = table_new(">resize|>size|>capacity|>factor");
    for (size_t i = 0; i < capacities->len; i++) {
        if (is_abridged && i >= LEADING_ROW_COUNT && i + TRAILING_ROW_COUNT < capacities->len) {
            for (size_t column = 0; i == LEADING_ROW_COUNT && column < table->columns->len;
                 column++)
                table_add_cell(table, "...");
            continue;
        }
        const size_t old_capacity = i ? g_array_index(capacities, size_t, i - 1) : 0;
        const size_t capacity = g_array_index(capacities, size_t, i);
        table_add_cellf(table, "%zu", i + 1);
        table_add_cellf(table, "%zu", old_capacity + 1);
        table_add_cellf(table, "%zu", capacity);
        if (old_capacity)
            table_add_cellf(table, "%.3f", (double)capacity / (double)old_capacity);
        else
            table_add_cell(table, "");
    }
    table_print(table, format);
}

static void print_policy_heading(const struct policy_spec *spec,
                                 enum growth_stop_reason stop_reason)
{
    static const char *const stop_suffixes[] = {
        [GROWTH_REACHED_SIZE] = "",
        [GROWTH_REACHED_STEP_LIMIT] = " (the first 100,000)",
        [GROWTH_POLICY_FAILED] = ", until the rule fails",
    };
    const char *summary = spec->policy->summary;
    g_autofree char *title =
        summary ? g_strconcat(spec->text, ": ", summary, nullptr) : g_strdup(spec->text);
    print_paragraph("", title);
    printf("\nCapacities, appending from empty%s\n", stop_suffixes[stop_reason]);
}

/*
 * Prints the size, capacity and slots of an array after the op that changed it from `old_state` to
 * `state`.
 */
static void print_diagram_row(const struct grow_state *old_state, const struct grow_state *state)
{
    const char *op_name = state->size > old_state->size ? "append" : "pop";
    printf("  %-7s%3zu / %-4zu [", op_name, state->size, state->capacity);
    for (size_t i = 0; i < MIN(state->capacity, DIAGRAM_MAX_CAPACITY); i++)
        printf("%c", i < state->size ? '#' : '.');
    printf("%s", state->capacity > DIAGRAM_MAX_CAPACITY ? " ..." : "]");
    if (state->capacity != old_state->capacity)
        printf(" %s", state->capacity > old_state->capacity ? "grew" : "shrank");
    printf("\n");
}

static void print_capacity_diagram(const struct grow_array_config *config, size_t append_count)
{
    printf("\nSlots through %zu appends and %zu pops (# used, . spare)\n", append_count,
           append_count);
    g_autoptr(GArray) history = simulate_appends_then_pops(config, append_count);
    const struct grow_state *states = &g_array_index(history, struct grow_state, 0);
    const size_t completed_op_count = history->len - 1;
    for (size_t i = 0; i < completed_op_count; i++)
        print_diagram_row(&states[i], &states[i + 1]);
    if (completed_op_count < 2 * append_count)
        printf("  the rule fails at size %zu\n", states[completed_op_count].size);
}

static void print_append_costs(const struct append_costs *costs,
                               const struct growth_summary *summary, size_t elem_size)
{
    printf("\nOver %s appends of %zu-byte items\n", format_count(costs->append_count).text,
           elem_size);
    printf("  resizes            %s\n", format_count(costs->resize_count).text);
    printf("  copies per append  %s items, amortised, if every resize moves the block\n",
           format_real(costs->copies_per_append).text);
    printf("  mean waste         %s of the allocated bytes\n",
           format_percent(costs->mean_unused_fraction).text);
    printf(
        "  worst waste        %.1f%% just after a growth, first few items aside; %s at the most\n",
        100 * summary->max_unused_fraction, format_bytes(costs->peak_unused_bytes).text);
    if (summary->first_reusable_capacity)
        printf("  freed blocks       can be reused: from capacity %zu, a new block fits in those "
               "freed before it\n",
               summary->first_reusable_capacity);
    else
        printf("  freed blocks       cannot be reused so far: each new block is larger than all "
               "those freed\n");
}

/*
 * Prints `name` and `description` as a lint fault if `is_fault`, and as a note otherwise. Writes to
 * stderr if `format` is CSV or JSON, so that stdout remains parsable.
 */
static void print_lint_message(bool is_fault, const char *name, const char *description,
                               enum output_format format)
{
    g_autofree char *message = g_strconcat(name, ": ", description, nullptr);
    if (format == FORMAT_TABLE)
        print_paragraph(is_fault ? "FAULT  " : "note   ", message);
    else
        print_diagnostic("%s: %s", is_fault ? "FAULT" : "note", message);
}

static void print_lint_findings(const struct policy_spec *spec, const struct lint_result *result,
                                enum output_format format)
{
    for (enum lint_kind kind = 0; kind < LINT_KIND_COUNT; kind++) {
        if (!lint_has_finding(result, kind))
            continue;
        g_autofree char *description = lint_format_finding(result, kind);
        print_lint_message(lint_is_fault(kind), lint_get_kind_name(kind), description, format);
    }
    if (spec->policy->unrecorded)
        print_lint_message(false, "not recorded from its runtime", spec->policy->unrecorded,
                           format);
}

static void append_failing_verdict(GString *text, const struct lint_result *result)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (enum lint_kind kind = 0; kind < LINT_KIND_COUNT; kind++) {
        if (lint_is_fault(kind) && lint_has_finding(result, kind))
            g_ptr_array_add(names, (void *)lint_get_kind_name(kind));
    }
    g_string_append_printf(text, "Do not ship this rule as it is. It has %u fault%s, shown above: ",
                           names->len, get_plural_suffix(names->len));
    append_comma_separated_list(text, names, LINT_KIND_COUNT);
    g_string_append_c(text, '.');
}

/*
 * Appends to `text` the verdict for a policy with no faults. `size_limit` is the policy's max=
 * parameter, or SIZE_MAX. `costs` is included unless it is NULL.
 */
static void append_passing_verdict(GString *text, size_t size_limit,
                                   const struct append_costs *costs)
{
    g_string_append(text, "This rule is sound. No faults, up to ");
    if (size_limit < SIZE_MAX)
        g_string_append_printf(text, "%s items.", format_count(size_limit).text);
    else
        g_string_append(text, "the largest array that can exist.");
    if (costs)
        g_string_append_printf(text,
                               " Over %s appends it copies at most %s items per append, and on "
                               "average %s of its room is empty.",
                               format_count(costs->append_count).text,
                               format_real(costs->copies_per_append).text,
                               format_percent(costs->mean_unused_fraction).text);
}

static void print_lint_verdict(const struct lint_result *result, size_t size_limit,
                               const struct append_costs *costs)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    if (lint_count_faults(result))
        append_failing_verdict(text, result);
    else
        append_passing_verdict(text, size_limit, costs);
    printf("\n");
    print_paragraph("Verdict  ", text->str);
}

static enum exit_status explain_policy(const struct policy_spec *spec,
                                       const struct explain_settings *settings)
{
    const bool is_table = settings->format == FORMAT_TABLE;
    const struct grow_array_config config = {
        .policy = spec->policy, .elem_size = settings->elem_size, .layout = GROW_LAYOUT_FLAT};
    const size_t size_limit = policy_get_max_size(spec, settings->elem_size);
    const size_t max_size = MIN(settings->max_size, size_limit);

    g_auto(GrowthSummary) summary = growth_summary_compute(&config, max_size);
    if (is_table)
        print_policy_heading(spec, summary.stop_reason);
    const bool is_abridged = is_table && (!settings->is_max_size_explicit ||
                                          summary.capacities->len > MAX_UNABRIDGED_ROW_COUNT);
    print_capacity_table(summary.capacities, is_abridged, settings->format);

    struct append_costs costs;
    bool has_costs = false;
    if (is_table) {
        print_capacity_diagram(&config, MIN(DIAGRAM_APPEND_COUNT, size_limit));
        has_costs = compute_append_costs(&config, max_size, &costs);
        if (has_costs)
            print_append_costs(&costs, &summary, settings->elem_size);
        printf("\n");
    }

    (void)fflush(stdout); /* A policy that crashes during linting ends the process with _exit(). */
    const struct lint_result result =
        lint_policy(spec, settings->elem_size, !settings->is_elem_size_explicit);
    print_lint_findings(spec, &result, settings->format);
    if (is_table)
        print_lint_verdict(&result, size_limit, has_costs ? &costs : nullptr);
    return lint_count_faults(&result) ? EXIT_FINDING : EXIT_OK;
}

/*
 * Parses `text`, the value of --step: CAP[,NEED[,SIZE]], into `*request`. NEED defaults to CAP + 1
 * and SIZE to CAP, as for one append to a full array.
 */
static bool parse_growth_step(const char *text, size_t elem_size, struct grow_request *request,
                              GError **error)
{
    size_t values[3] = {};
    g_auto(GStrv) fields = g_strsplit(text, ",", G_N_ELEMENTS(values));
    const guint field_count = g_strv_length(fields);
    for (size_t i = 0; i < field_count; i++) {
        if (!parse_size_option("--step", fields[i], &values[i], error))
            return false;
    }
    *request = grow_make_append_request(values[0], elem_size);
    if (field_count > 1)
        request->need = values[1];
    if (field_count > 2)
        request->size = values[2];
    if (!field_count || request->need <= request->capacity || request->size > request->capacity)
        return FAIL(error, EXIT_USAGE, "--step %s: a growth step requires SIZE <= CAP < NEED",
                    text);
    if (request->need - request->size > 1)
        request->op = GROW_OP_EXTEND;
    return true;
}

static enum exit_status explain_growth_step(const struct policy_spec *spec, const char *step_text,
                                            size_t elem_size, GError **error)
{
    struct grow_request request;
    if (!parse_growth_step(step_text, elem_size, &request, error))
        return EXIT_USAGE;
    const size_t size_limit = policy_get_max_size(spec, elem_size);
    if (request.need > size_limit)
        return FAIL_STATUS(error, EXIT_USAGE, "--step %s: NEED exceeds the policy's max=%zu",
                           step_text, size_limit);

    const struct lint_step_result result = lint_evaluate_step(spec, &request);
    g_autofree char *request_text = format_request(&request);
    printf("%s gives %zu", request_text, result.new_capacity);
    if (result.has_overflow)
        printf(": overflow: its arithmetic wraps");
    else if (result.status != GROW_OK)
        printf(": %s", grow_status_text(result.status));
    printf("\n");
    return result.has_overflow || result.status != GROW_OK ? EXIT_FINDING : EXIT_OK;
}

/*
 * Parses `max_size_text` (--up-to) and `elem_size_text` (--elem-size) into `settings`. Either text
 * may be NULL.
 */
static bool parse_size_options(const char *max_size_text, const char *elem_size_text,
                               struct explain_settings *settings, GError **error)
{
    settings->max_size = DEFAULT_MAX_SIZE;
    settings->elem_size = DEFAULT_ELEM_SIZE;
    settings->is_max_size_explicit = max_size_text;
    settings->is_elem_size_explicit = elem_size_text;
    if (max_size_text && !parse_size_option("--up-to", max_size_text, &settings->max_size, error))
        return false;
    if (elem_size_text &&
        !parse_size_option("--elem-size", elem_size_text, &settings->elem_size, error))
        return false;
    if (!settings->elem_size || settings->elem_size > UINT32_MAX)
        return FAIL(error, EXIT_USAGE, "--elem-size %zu is out of range; use 1 to %u bytes",
                    settings->elem_size, UINT32_MAX);
    if (!grow_is_allocatable(settings->max_size, settings->elem_size))
        return FAIL(error, EXIT_USAGE,
                    "--up-to %zu: the array exceeds PTRDIFF_MAX bytes with --elem-size %zu; the "
                    "maximum is %zu",
                    settings->max_size, settings->elem_size, PTRDIFF_MAX / settings->elem_size);
    return true;
}

enum exit_status execute_explain_command(char **argv, GError **error)
{
    g_autofree char *max_size_text = nullptr;
    g_autofree char *elem_size_text = nullptr;
    g_autofree char *step_text = nullptr;
    const GOptionEntry entries[] = {
        DEFINE_STRING_OPTION("up-to", &max_size_text,
                             "Show every resize up to this size (default: abridged, up to 1e6)",
                             "N"),
        DEFINE_STRING_OPTION("elem-size", &elem_size_text,
                             "Element size in bytes (default: 8; also checks 1, 24 and 4096)", "N"),
        DEFINE_STRING_OPTION("step", &step_text, "Show only one growth step", "CAP[,NEED[,SIZE]]"),
        G_OPTION_ENTRY_NULL,
    };
    const struct usage usage = {
        .operands = "POLICY",
        .summary = "Shows a policy's capacity sequence and costs, and checks for faults (exit "
                   "status 1).",
        .example = "'expr:cap * 3 / 2'",
        .min_operand_count = 1,
        .max_operand_count = 1,
        .extra_entries = entries};
    g_auto(Options) options = {};
    if (!options_parse(&options, &usage, argv, error))
        return EXIT_USAGE;
    struct explain_settings settings = {.format = options.format};
    if (!parse_size_options(max_size_text, elem_size_text, &settings, error))
        return EXIT_USAGE;
    const struct policy_spec *spec = policy_spec_open(options.operands[0], true, error);
    if (!spec)
        return EXIT_USAGE;
    if (step_text)
        return explain_growth_step(spec, step_text, settings.elem_size, error);
    return explain_policy(spec, &settings);
}
