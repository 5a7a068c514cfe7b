#include "report/sections/run/growth_charts.h"

#include "analysis/growth_sequence.h"
#include "report/cells.h"
#include "report/sections/extremes_title.h"
#include "report/sections/series_labels.h"
#include "report/sections/series_lines.h"
#include "report/text.h"

#include <string.h>

constexpr size_t MAX_SLOT_CHART_APPENDS = 20;
constexpr size_t MAX_COPY_CHART_APPENDS = 200;

/* The largest size that is charted for a workload whose n is not the size of one array. */
constexpr size_t DEFAULT_MAX_SIZE = 1000;

/* The resize method does not affect these charts, so they show only the policy's label. */
static const char *get_policy_label(const struct series *series)
{
    return run_get_policy_label(series->run, series->key->subject);
}

static struct chart_line *add_policy_line(const struct document *document, struct chart *chart,
                                          const struct series *series)
{
    struct line_style style = get_series_style(document, series);
    style.dash = DASH_SOLID;
    return chart_add_line(chart, get_policy_label(series), format_series_label(series), style);
}

static void add_overlay_point(struct chart_line *line, size_t x, size_t y, double overlay)
{
    const struct chart_point point = {
        .x = (double)x, .y = make_exact_estimate((double)y), .overlay = overlay};
    g_array_append_val(line->points, point);
}

static struct chart *build_capacity_usage_chart(const struct document *document,
                                                const GPtrArray *series_list, size_t append_count)
{
    static const struct value_phrase phrase = {.verb = "leaves",
                                               .format_value = format_rounded_count,
                                               .unit = "",
                                               .suffix = " of its slots spare"};
    struct chart *chart = chart_new("slots", "Used and spare slots after each append", CHART_SLOTS,
                                    "appends so far", "slots");
    g_string_assign(chart->note, "Each column is the array after one more append. Coloured slots "
                                 "hold an item. Grey ones are spare, and are the waste. ");
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        struct chart_line *line = add_policy_line(document, chart, series);
        g_autoptr(GArray) states =
            growth_sequence_replay_appends(series_find_growth_sequence(series), append_count);
        struct append_state state = {};
        for (size_t j = 0; j < states->len; j++) {
            state = g_array_index(states, struct append_state, j);
            add_overlay_point(line, state.size, state.capacity, (double)state.size);
        }
        line->caption = g_strdup_printf("%zu realloc%s", state.resize_count,
                                        get_plural_suffix(state.resize_count));
    }
    g_autofree char *prefix =
        g_strdup_printf("After %zu append%s", append_count, get_plural_suffix(append_count));
    const struct value_range unused_counts =
        find_unused_capacity_extremes(series_list, append_count);
    set_min_max_chart_title(chart, prefix, &unused_counts, get_policy_label, &phrase);
    return chart;
}

static struct chart *build_amortized_cost_chart(const struct document *document,
                                                const GPtrArray *series_list, size_t append_count)
{
    static const struct value_phrase phrase = {
        .verb = "copies", .format_value = format_real, .unit = "", .suffix = " items per append"};
    struct chart *chart = chart_new(
        "amortised-cost", "The items that each append copies, if every realloc moves the array",
        CHART_SPIKES, "appends so far", "items copied");
    g_string_assign(chart->note,
                    "A spike is one realloc. The line is the mean over all appends so far: the "
                    "amortised cost. Where it levels off, an append is O(1) on average. Where it "
                    "keeps rising, the total cost is quadratic. ");
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        struct chart_line *line = add_policy_line(document, chart, series);
        g_autoptr(GArray) states =
            growth_sequence_replay_appends(series_find_growth_sequence(series), append_count);
        struct append_state state = {.mean_copied_count = NAN};
        for (size_t j = 0; j < states->len; j++) {
            state = g_array_index(states, struct append_state, j);
            add_overlay_point(line, state.size, state.copied_count, state.mean_copied_count);
        }
        line->caption =
            g_strdup_printf("%s copies per append", format_real(state.mean_copied_count).text);
    }
    g_autofree char *prefix =
        g_strdup_printf("Over %zu append%s", append_count, get_plural_suffix(append_count));
    const struct value_range amortized_costs =
        find_amortized_cost_extremes(series_list, append_count);
    set_min_max_chart_title(chart, prefix, &amortized_costs, get_policy_label, &phrase);
    return chart;
}

/*
 * Adds each step of `sequence` to `line` as a horizontal segment, from the step's `size` to the
 * minimum of its `capacity` and `max_size`.
 */
static void plot_growth_steps(struct chart *chart, struct chart_line *line,
                              struct growth_sequence sequence, size_t max_size)
{
    for (size_t i = 0; i < sequence.step_count; i++) {
        const struct growth_step *step = &sequence.steps[i];
        const struct estimate capacity = make_exact_estimate((double)step->capacity);
        const size_t end_size = MIN(step->capacity, max_size);
        chart_add_point(chart, line, (double)step->size, capacity);
        if (end_size > step->size)
            chart_add_point(chart, line, (double)end_size, capacity);
    }
}

/*
 * Extends `line` beyond `last_step`, the end of the stored sequence, with each case's
 * METRIC_CAPACITY. Those points omit the intermediate steps, so the function does nothing if the
 * unused capacity of `last_step` exceeds `max_size` / MAX_VISIBLE_STEPS.
 */
static void plot_capacity_metric(struct chart *chart, struct chart_line *line,
                                 const struct series *series, const struct growth_step *last_step,
                                 size_t max_size)
{
    constexpr int MAX_VISIBLE_STEPS = 500;
    const bool is_step_visible =
        last_step->capacity - last_step->size > max_size / MAX_VISIBLE_STEPS;
    if (is_step_visible || strcmp(series->key->workload, "append") != 0)
        return;
    for (size_t i = 0; i < series->results->len; i++) {
        const struct case_result *result = series_get_result(series, i);
        if (result->key.n > last_step->capacity && result->key.n <= max_size)
            chart_add_point(chart, line, (double)result->key.n,
                            make_exact_estimate(get_metric_median(result, METRIC_CAPACITY)));
    }
}

static struct chart *build_capacity_chart(const struct document *document,
                                          const GPtrArray *series_list, size_t max_size,
                                          size_t elem_size)
{
    static const struct value_phrase phrase = {
        .verb = "has", .format_value = format_real, .unit = "", .suffix = " slots for each item"};
    g_autofree char *description =
        g_strdup_printf("Capacity against size, appending %zu-byte items from empty", elem_size);
    struct chart *chart =
        chart_new("capacity", description, CHART_STEPS, "size (items held)", "capacity (slots)");
    g_string_assign(chart->note, "Counted, not timed. Each step is one realloc, and the height "
                                 "above the diagonal is waste. ");
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        struct chart_line *line = add_policy_line(document, chart, series);
        const struct growth_sequence stored = series_find_growth_sequence(series),
                                     plotted = growth_sequence_truncate(stored, max_size);
        plot_growth_steps(chart, line, plotted, max_size);
        if (plotted.step_count == stored.step_count)
            plot_capacity_metric(chart, line, series, &stored.steps[stored.step_count - 1],
                                 max_size);
    }
    const struct value_range capacity_to_size_ratios =
        find_capacity_to_size_ratio_extremes(series_list, max_size);
    set_min_max_chart_title(chart, "Just after growing", &capacity_to_size_ratios, get_policy_label,
                            &phrase);
    return chart;
}

void add_growth_charts(struct document *document, const struct series_group *group)
{
    g_autoptr(GPtrArray) series_list = select_series_with_growth_steps(group);
    size_t max_size = 0;
    for (size_t i = 0; i < series_list->len; i++) {
        const size_t n = series_get_last_result(series_list->pdata[i])->key.n;
        const size_t array_size = n == NO_SIZE || group->is_application ? DEFAULT_MAX_SIZE : n;
        max_size = MAX(max_size, array_size);
    }
    document_add_chart(document, build_capacity_usage_chart(document, series_list,
                                                            MIN(max_size, MAX_SLOT_CHART_APPENDS)));
    document_add_chart(document, build_amortized_cost_chart(document, series_list,
                                                            MIN(max_size, MAX_COPY_CHART_APPENDS)));
    document_add_chart(document,
                       build_capacity_chart(document, series_list, max_size, group->elem_size));
}
