#include "report/sections/check/check_tables.h"

#include "report/cells.h"
#include "report/sections/check/check_detail.h"
#include "report/sections/check/repro_command.h"
#include "report/text.h"

#include <math.h>
#include <string.h>

/* The values of the CSV column `result`. */
static const char *const outcome_names[OUTCOME_COUNT] = {
    [OUTCOME_FAILED] = "FAIL",
    [OUTCOME_UNMEASURED] = "NOT MEASURED",
    [OUTCOME_INCONCLUSIVE] = "TOO NOISY",
    [OUTCOME_NEW] = "new",
    [OUTCOME_ACCEPTED] = "accepted",
    [OUTCOME_IMPROVED] = "better",
    [OUTCOME_FASTER] = "faster",
    [OUTCOME_SKIPPED] = "skipped",
    [OUTCOME_PASSED] = "ok",
};

/* Converts `check` to a JUnit test result. The caller frees its `name`, `detail` and `command`. */
static struct test_result make_test_result(const struct run *run, const struct check_result *check)
{
    struct test_result test = {.layer = check->layer == LAYER_COUNT ? "worker"
                                                                    : layer_names[check->layer],
                               .result = outcome_names[check->outcome],
                               .name = case_key_format(&check->result->key),
                               .detail = format_check_detail(run, check, false),
                               .command = format_repro_command(run, check),
                               .state = TEST_PASSED};
    if (check->outcome == OUTCOME_FAILED)
        test.state = TEST_FAILED;
    else if (is_blocking_outcome(check->outcome))
        test.state = TEST_ERROR;
    else if (check->outcome == OUTCOME_SKIPPED)
        test.state = TEST_SKIPPED;
    return test;
}

/* Adds one test result and one data row for each check, in the order of `gate->checks`. */
static void add_machine_readable_rows(struct document *document, const struct run *run,
                                      const struct gate_result *gate)
{
    document->data = table_new(CASE_KEY_COLUMNS "|layer|result|>ratio|change|reproduce");
    for (size_t i = 0; i < gate->checks->len; i++) {
        const struct check_result *check = gate_result_get_check(gate, i);
        const struct test_result test = make_test_result(run, check);
        g_array_append_val(document->tests, test);
        table_add_key(document->data, &check->result->key);
        table_add_cell(document->data, test.layer);
        table_add_cell(document->data, test.result);
        table_add_raw_number(document->data, check->ratio);
        table_add_cell(document->data, test.detail);
        table_add_cell(document->data, test.command);
    }
}

/*
 * Removes from `results` every case result with the subject and skip reason of `first`. Returns a
 * new array of their distinct workload names.
 */
static GPtrArray *extract_skipped_workloads(GPtrArray *results, const struct case_result *first)
{
    GPtrArray *workloads = g_ptr_array_new();
    for (guint i = 0; i < results->len;) {
        const struct case_result *result = results->pdata[i];
        if (result->key.subject == first->key.subject &&
            strcmp(result->skip_reason, first->skip_reason) == 0) {
            string_set_add_member(workloads, result->key.workload);
            g_ptr_array_remove_index(results, i);
        } else {
            i++;
        }
    }
    return workloads;
}

/* Returns a new table with one row for each combination of subject and skip reason. */
static struct table *build_skipped_case_table(const struct gate_result *gate)
{
    constexpr int MAX_LISTED_WORKLOADS = 3;
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    for (size_t i = 0; i < gate->checks->len; i++) {
        const struct check_result *check = gate_result_get_check(gate, i);
        if (check->outcome == OUTCOME_SKIPPED)
            g_ptr_array_add(results, (void *)check->result);
    }
    struct table *table = table_new("subject|workload|reason");
    while (results->len) {
        const struct case_result *first = results->pdata[0];
        g_autoptr(GPtrArray) workloads = extract_skipped_workloads(results, first);
        g_autoptr(GString) workload_list = g_string_new(nullptr);
        append_comma_separated_list(workload_list, workloads, MAX_LISTED_WORKLOADS);
        table_add_cell(table, first->key.subject);
        table_add_cell(table, workload_list->str);
        table_add_cell(table, first->skip_reason);
    }
    return table;
}

/* Returns whether `check` must be listed, either in the terminal or in summary.md. */
static bool must_list_check(const struct check_result *check)
{
    return check->outcome != OUTCOME_PASSED && check->outcome != OUTCOME_SKIPPED;
}

/* Returns whether `check` is added to the terminal's table when the table has `row_count` rows. */
static bool is_check_shown_in_terminal(const struct check_result *check, size_t row_count)
{
    constexpr int MAX_ROWS = 15;
    constexpr int MAX_ROWS_WITH_PASSES = 5;
    if (must_list_check(check))
        return row_count < MAX_ROWS;
    return row_count < MAX_ROWS_WITH_PASSES && !isnan(check->ratio);
}

static void add_check_cells(struct table *table, const struct test_result *test, const char *detail)
{
    table_add_cell(table, test->result);
    table_add_cell(table, test->layer);
    table_add_cell(table, test->name);
    table_add_cell(table, detail);
}

void add_check_tables(struct document *document, const struct run *run,
                      const struct gate_result *gate)
{
    add_machine_readable_rows(document, run, gate);

    struct table *terminal_table = table_new("result|layer|case|change");
    struct table *overflow_table = table_new("result|layer|case|change|to reproduce");
    GString *commands = g_string_new(nullptr);
    for (size_t i = 0; i < gate->checks->len; i++) {
        const struct check_result *check = gate_result_get_check(gate, i);
        const struct test_result *test = &g_array_index(document->tests, struct test_result, i);
        if (is_check_shown_in_terminal(check, table_get_row_count(terminal_table))) {
            g_autofree char *brief_detail = format_check_detail(run, check, true);
            add_check_cells(terminal_table, test, brief_detail);
            if (is_blocking_outcome(check->outcome))
                g_string_append_printf(commands, "%s\n", test->command);
        } else if (must_list_check(check)) {
            add_check_cells(overflow_table, test, test->detail);
            table_add_cell(overflow_table, test->command);
        }
    }
    if (table_get_row_count(overflow_table))
        document_add_finding(
            document, "More",
            "%zu further findings. --format csv gives them all, as does a stored summary.md.",
            table_get_row_count(overflow_table));
    document_add_table(document, VISIBLE_IN_TERMINAL, "Worst first", nullptr, terminal_table);
    document_add_commands(document, "To reproduce, in the same order", commands);
    document_add_table(document, VISIBLE_IN_TERMINAL, "Skipped", nullptr,
                       build_skipped_case_table(gate));
    document_add_table(document, VISIBLE_IN_SUMMARY, "Further findings", nullptr, overflow_table);
}
