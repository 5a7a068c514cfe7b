#include "report/sections/check/check_detail.h"

static bool has_table_heading(enum metric_id metric)
{
    return *metric_descriptors[metric].heading != '\0';
}

static bool should_abbreviate_counters(const struct case_result *result)
{
    constexpr int MAX_LISTED_COUNTERS = 4;
    size_t changed_count = 0;
    bool has_heading = false;
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        if (is_counter_changed(result, metric)) {
            changed_count++;
            has_heading |= has_table_heading(metric);
        }
    }
    return changed_count > MAX_LISTED_COUNTERS && has_heading;
}

static char *format_counter_changes(const struct case_result *result, bool is_brief)
{
    const bool is_abbreviated = is_brief && should_abbreviate_counters(result);
    GString *text = g_string_new(nullptr);
    size_t omitted_count = 0;
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        if (!is_counter_changed(result, metric))
            continue;
        if (is_abbreviated && !has_table_heading(metric)) {
            omitted_count++;
            continue;
        }
        const struct metric_samples *base = case_result_find_side_metric(result, SIDE_BASE, metric);
        const struct metric_samples *head = case_result_find_metric(result, metric);
        g_string_append_printf(text, "%s%s %s -> %s", text->len ? ", " : "",
                               metric_descriptors[metric].name,
                               format_integer(base->exact_value).text,
                               head ? format_integer(head->exact_value).text : "nothing");
    }
    if (!text->len)
        g_string_assign(text, "unchanged");
    if (omitted_count)
        g_string_append_printf(text, ", and %zu more", omitted_count);
    return g_string_free(text, false);
}

static double convert_to_percent_change(double ratio)
{
    return 100 * (ratio - 1);
}

static char *format_instruction_change(const struct check_result *check)
{
    return g_strdup_printf("%.0f -> %.0f (%+.1f%%)",
                           get_side_median(check->result, SIDE_BASE, METRIC_INSTRUCTIONS),
                           get_metric_median(check->result, METRIC_INSTRUCTIONS),
                           convert_to_percent_change(check->ratio));
}

static char *format_time_change(const struct check_result *check)
{
    const struct paired_test *test = &check->time;
    const struct paired_times times = compute_paired_times(check->result, test);
    return g_strdup_printf(
        "%s -> %s ns per op, warm (%+.1f%%; 95%% interval %+.1f%% to %+.1f%%, %zu pairs%s)",
        format_real(times.base).text, format_real(times.head).text,
        convert_to_percent_change(test->ratio.median), convert_to_percent_change(test->ratio.low),
        convert_to_percent_change(test->ratio.high), test->pair_count,
        test->has_same_instruction_count ? "; the same instructions" : "");
}

char *format_check_detail(const struct run *run, const struct check_result *check, bool is_brief)
{
    const struct case_result *result = check->result;
    switch (check->cause) {
    case CAUSE_WORKER_ERROR:
        return g_strdup(result->failure_reason ? result->failure_reason : result->skip_reason);
    case CAUSE_INCOMPLETE:
        return g_strdup(result->incomplete_reason);
    case CAUSE_NOT_IN_HEAD:
        return g_strdup_printf("vanished: the base has it, but %s",
                               result->skip_reason ? result->skip_reason
                                                   : "it is no longer measured");
    case CAUSE_NOT_IN_BASELINE:
        return g_strdup_printf("not in the baseline yet; %s adds it",
                               get_accept_command(run->metadata.gate.is_run_by_make));
    case CAUSE_HEAP_NOT_OBSERVED:
        return g_strdup(HEAP_NOT_OBSERVED);
    case CAUSE_SAME_CODE:
        return g_strdup("not timed: both sides run the same machine code");
    case CAUSE_COUNTERS:
        return format_counter_changes(result, is_brief);
    case CAUSE_INSTRUCTIONS:
        return format_instruction_change(check);
    case CAUSE_TIME:
        return format_time_change(check);
    }
    unreachable();
}
