#include "driver/gate/baseline.h"

#include "analysis/gate.h"
#include "analysis/paired_test.h"
#include "results/measurements.h"
#include "util/paths.h"

#include <string.h>

static const char header_marker[] = "# Accepted ";
static const char footer_marker[] = "# End of the baseline";

/* The last counter in enum metric_id that the baselines of all growbench versions contain. */
constexpr enum metric_id LAST_REQUIRED_METRIC = METRIC_MEAN_LIVE_BYTES;

/*
 * Fails if the file at `path` has `header_marker` but not `footer_marker`. Otherwise, the cases
 * missing from a file that was truncated between two cases would be reported as new.
 */
static bool check_baseline_has_footer(const char *path, GError **error)
{
    g_autofree char *text = nullptr;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, nullptr, nullptr))
        return true;
    if (strstr(text, header_marker) && !strstr(text, footer_marker))
        return FAIL(error, EXIT_USAGE,
                    "%s is damaged: its last line is missing, so it is truncated", path);
    return true;
}

/*
 * Returns the first result of `baseline` that should have the counter `id` but lacks it, or NULL. A
 * counter that is newer than the baseline is absent from every result, which is valid.
 */
static const struct case_result *find_result_without_counter(const struct run *baseline,
                                                             enum metric_id id)
{
    const struct case_result *first_incomplete_result = nullptr;
    bool is_expected = id <= LAST_REQUIRED_METRIC;
    for (size_t i = 0; i < baseline->results->len; i++) {
        const struct case_result *result = baseline->results->pdata[i];
        /* The op count is the only counter that every container exposes. */
        if (case_key_get_subject(&result->key).is_container && id != METRIC_OPS)
            continue;
        if (case_result_find_metric(result, id))
            is_expected = true;
        else if (!first_incomplete_result)
            first_incomplete_result = result;
    }
    return is_expected ? first_incomplete_result : nullptr;
}

static bool check_baseline_has_counters(const struct run *baseline, const char *path,
                                        GError **error)
{
    if (baseline->results->len == 0)
        return FAIL(error, EXIT_USAGE, "%s is empty: it has no cases", path);
    for (enum metric_id id = 0; id < METRIC_COUNT; id++) {
        if (!metric_is_counter(&metric_descriptors[id]))
            continue;
        const struct case_result *result = find_result_without_counter(baseline, id);
        if (result) {
            g_autofree char *case_name = case_key_format(&result->key);
            return FAIL(error, EXIT_USAGE, "%s is damaged: the %s row of %s is missing", path,
                        metric_descriptors[id].name, case_name);
        }
    }
    return true;
}

static bool read_baseline_file(const char *path, struct run *baseline, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    size_t row_count;
    if (!input || !measurements_read(input, baseline, &row_count, error))
        return false;
    return check_baseline_has_counters(baseline, path, error) &&
           check_baseline_has_footer(path, error);
}

struct run *baseline_read(const char *path, bool is_run_by_make, GError **error)
{
    g_autoptr(Run) baseline = run_new();
    g_autoptr(GError) read_error = nullptr;
    if (!read_baseline_file(path, baseline, &read_error))
        return FAIL_NULL(error, EXIT_USAGE,
                         "%s\nRestore the baseline from git, or write a new one with %s.",
                         read_error->message, get_accept_command(is_run_by_make));
    return g_steal_pointer(&baseline);
}

void baseline_merge_counters(struct run *run, const struct run *baseline, bool adds_missing_cases)
{
    for (size_t i = 0; i < baseline->results->len; i++) {
        const struct case_result *accepted = baseline->results->pdata[i];
        struct case_result *result = adds_missing_cases ? run_ensure_result(run, &accepted->key)
                                                        : run_find_result(run, &accepted->key);
        if (!result)
            continue;
        for (enum metric_id id = 0; id < METRIC_COUNT; id++) {
            const struct metric_samples *metric = case_result_find_metric(accepted, id);
            if (metric && metric_is_counter(&metric_descriptors[id]))
                case_result_set_counter(result, SIDE_BASE, id, SAMPLE_SOURCE_MODEL,
                                        metric->exact_value);
        }
    }
}

static size_t get_accepted_slowdown_count(const struct case_result *result)
{
    return result ? result->accepted_slowdown_count : 0;
}

/*
 * Returns whether, relative to `old_result`, `new_result` has a higher `accepted_slowdown_count`, a
 * different counter, or more than MAX_INSTRUCTION_RATIO times the instructions. `old_result` is
 * NULL if the old baseline lacks the case.
 */
static bool is_slowdown_accepted(const struct case_result *old_result,
                                 const struct case_result *new_result)
{
    if (get_accepted_slowdown_count(new_result) > get_accepted_slowdown_count(old_result))
        return true;
    for (enum metric_id id = 0; id < METRIC_COUNT; id++) {
        const struct metric_samples *old_metric = case_result_find_metric(old_result, id);
        const struct metric_samples *new_metric = case_result_find_metric(new_result, id);
        if (old_metric && new_metric && old_metric->is_exact &&
            old_metric->exact_value != new_metric->exact_value)
            return true;
    }
    return get_metric_median(new_result, METRIC_INSTRUCTIONS) >
           MAX_INSTRUCTION_RATIO * get_metric_median(old_result, METRIC_INSTRUCTIONS);
}

void baseline_mark_accepted_slowdowns(struct run *run, const struct run *old_baseline,
                                      const struct run *new_baseline)
{
    for (size_t i = 0; i < new_baseline->results->len; i++) {
        const struct case_result *accepted = new_baseline->results->pdata[i];
        struct case_result *result = run_find_result(run, &accepted->key);
        if (result && is_slowdown_accepted(run_find_result(old_baseline, &accepted->key), accepted))
            result->may_be_slower = true;
    }
}

bool baseline_check_writable(const char *path, bool is_user_path, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *ancestor = find_existing_ancestor(directory);
    if (!is_writable_directory(ancestor) || g_file_test(path, G_FILE_TEST_IS_DIR))
        return FAIL(error, EXIT_USAGE, "cannot write the baseline %s; choose another --baseline",
                    path);
    g_autofree char *text = nullptr;
    if (!is_user_path || !g_file_get_contents(path, &text, nullptr, nullptr))
        return true;
    if (*text && !strstr(text, header_marker))
        return FAIL(error, EXIT_USAGE,
                    "%s already exists, and is not a baseline; remove it, or choose another "
                    "--baseline",
                    path);
    return true;
}

/*
 * Returns the failure, skip or incomplete reason of `result`, or NULL. Returns NULL if
 * `result->lacks_op`, because an unsupported op is not an error.
 */
static const char *get_measurement_error(const struct case_result *result)
{
    if (result->lacks_op)
        return nullptr;
    if (result->failure_reason)
        return result->failure_reason;
    return result->skip_reason ? result->skip_reason : result->incomplete_reason;
}

static bool check_cases_measured(const struct run *run, const char *path, GError **error)
{
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        const char *reason = get_measurement_error(result);
        if (reason) {
            g_autofree char *case_name = case_key_format(&result->key);
            return FAIL(error, EXIT_UNMEASURED,
                        "%s is unchanged, because %s could not be measured: %s", path, case_name,
                        reason);
        }
    }
    return true;
}

/*
 * Copies each `accepted_slowdown_count` from the existing baseline at `path` to `run`, and
 * increments it for `slower_cases`. `accepted_slowdown_count` never decreases, so every use of
 * --slower appears in the file's diff.
 */
static void update_accepted_slowdown_counts(struct run *run, const char *path, char **slower_cases)
{
    g_autoptr(Run) old_baseline = baseline_read(path, false, nullptr);
    for (size_t i = 0; i < run->results->len; i++) {
        struct case_result *result = run->results->pdata[i];
        const struct case_result *old_result =
            old_baseline ? run_find_result(old_baseline, &result->key) : nullptr;
        result->accepted_slowdown_count = get_accepted_slowdown_count(old_result);
        g_autofree char *case_name = case_key_format(&result->key);
        if (slower_cases && g_strv_contains((const char *const *)slower_cases, case_name))
            result->accepted_slowdown_count++;
    }
}

bool baseline_write(struct run *run, const char *path, char **slower_cases, GError **error)
{
    if (!check_cases_measured(run, path, error))
        return false;
    update_accepted_slowdown_counts(run, path, slower_cases);
    run_sort_results(run);

    /*
     * `make check` uses the last commit that changed the baseline as a base. The header includes
     * the date, so that the file changes even if no counter changed.
     */
    const char *const *properties = run->metadata.properties;
    const char *commit = *properties[PROPERTY_COMMIT] ? properties[PROPERTY_COMMIT] : "no commit";
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text,
                    "%s%s on %s, with %s.\n# Counters are gated exactly. A case may get slower "
                    "where this file's diff shows it.\n",
                    header_marker, properties[PROPERTY_DATE], commit,
                    properties[PROPERTY_COMPILER]);
    measurements_write(run, text);
    g_string_append_printf(text, "%s.\n", footer_marker);

    g_autofree char *directory = g_path_get_dirname(path);
    g_mkdir_with_parents(directory, 0777);
    return g_file_set_contents(path, text->str, (gssize)text->len, error);
}
