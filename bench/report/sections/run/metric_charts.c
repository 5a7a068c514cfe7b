#include "report/sections/run/metric_charts.h"

#include "analysis/metric_extremes.h"
#include "report/cells.h"
#include "report/sections/extremes_title.h"
#include "report/sections/frontier_chart.h"
#include "report/sections/notes.h"
#include "report/sections/series_labels.h"
#include "report/sections/series_lines.h"
#include "report/text.h"

/* The groups for which a metric is charted. Each scope includes the earlier ones. */
enum chart_scope {
    SCOPE_MAIN_GROUP,
    SCOPE_FILE_WORKLOADS, /* Also the workloads that are read from a file. */
    SCOPE_MAIN_WORKLOAD,  /* Also the main group's workload with other element sizes. */
    SCOPE_ALL_GROUPS,
};

struct metric_chart_spec {
    enum metric_id metric;
    const char *name, *description, *y_label;
    struct value_phrase title_phrase;
    const char *note; /* May be NULL. */
    enum chart_scope scope;
    bool is_secondary; /* A brief report omits the chart for the main group. */
};

static const struct metric_chart_spec chart_specs[] = {
    {.metric = METRIC_NS_PER_OP,
     .name = "warm",
     .description = "Warm time per op",
     .y_label = "ns per op, warm",
     .title_phrase = {"takes", format_real, " ns", " per op"},
     .note = POLICY_TIMING_NOTE,
     .scope = SCOPE_ALL_GROUPS},
    {.metric = METRIC_COLD_NS_PER_OP,
     .name = "cold",
     .description = "Cold time per op, in a fresh process",
     .y_label = "ns per op, cold",
     .title_phrase = {"takes", format_real, " ns", " per cold op"},
     .note = POLICY_TIMING_NOTE,
     .scope = SCOPE_MAIN_WORKLOAD},
    {.metric = METRIC_MEAN_WASTED_BYTES,
     .name = "wasted",
     .description = "Waste, on average over the ops",
     .y_label = "% of the capacity that is empty",
     .title_phrase = {"wastes", format_percent, "", ""},
     .note = "Between the marked sizes it rises and falls with each realloc. ",
     .scope = SCOPE_FILE_WORKLOADS},
    {.metric = METRIC_PEAK_RSS_BYTES,
     .name = "peak-rss",
     .description = "Peak RSS of the whole process",
     .y_label = "MiB",
     .title_phrase = {"needs", format_bytes, "", ""},
     .note = "The worker's own few MiB are included. ",
     .scope = SCOPE_FILE_WORKLOADS,
     .is_secondary = true},
    {.metric = METRIC_PEAK_HELD_BYTES,
     .name = "peak-heap",
     .description = "Peak heap, with headers and the array's own object",
     .y_label = "bytes",
     .title_phrase = {"needs", format_bytes, "", ""},
     .scope = SCOPE_FILE_WORKLOADS,
     .is_secondary = true},
    {.metric = METRIC_REALLOCS,
     .name = "reallocs",
     .description = "Reallocs",
     .y_label = "changes of capacity",
     .title_phrase = {"reallocs", format_rounded_count, "", " times"}},
    {.metric = METRIC_MOVES,
     .name = "moves",
     .description = "Resizes that moved the buffer",
     .y_label = "moves to a new address",
     .title_phrase = {"moves", format_rounded_count, "", " times"},
     .is_secondary = true},
    {.metric = METRIC_MAX_PAUSE_NS,
     .name = "max-pause",
     .description = "Longest single op, cold",
     .y_label = "ns",
     .title_phrase = {"pauses for", format_real, " ns", ""},
     .note = "An interrupt or a page fault counts too. ",
     .is_secondary = true},
    {.metric = METRIC_ALLOCATOR_SLACK_BYTES,
     .name = "allocator-slack",
     .description = "Allocator slack at the end",
     .y_label = "bytes set aside beyond the capacity",
     .title_phrase = {"has", format_bytes, "", " of slack"},
     .is_secondary = true},
    {.metric = METRIC_PROCESS_MS,
     .name = "process",
     .description = "Time of the whole process, by hyperfine",
     .y_label = "ms",
     .title_phrase = {"takes", format_real, " ms", " in all"},
     .note = "Its start-up, and its check of the result, are included. "},
};

struct chart_context {
    struct document *document;
    GHashTable *name_counts; /* Maps a file name to the number of charts with that base name. */
};

/*
 * Returns a new, unique file name made of the title of `group` and `suffix`. The title may contain
 * a user's path, so it is reduced to lowercase letters, digits and hyphens, and shortened.
 */
static char *make_unique_chart_file_name(struct chart_context *context,
                                         const struct series_group *group, const char *suffix)
{
    constexpr int MAX_NAME_LENGTH = 80;
    constexpr int PRESERVED_PREFIX_LENGTH = 20;
    g_autofree char *text = g_strdup_printf("%s %s", format_group_title(group), suffix);
    GString *name = g_string_new(nullptr);
    for (const char *cursor = text; *cursor; cursor++) {
        if (g_ascii_isalnum(*cursor))
            g_string_append_c(name, g_ascii_tolower(*cursor));
        else if (name->len && name->str[name->len - 1] != '-')
            g_string_append_c(name, '-');
    }
    if (name->len > MAX_NAME_LENGTH)
        g_string_erase(name, PRESERVED_PREFIX_LENGTH, (gssize)name->len - MAX_NAME_LENGTH);
    const guint use_count =
        GPOINTER_TO_UINT(g_hash_table_lookup(context->name_counts, name->str)) + 1;
    g_hash_table_insert(context->name_counts, g_strdup(name->str), GUINT_TO_POINTER(use_count));
    if (use_count > 1)
        g_string_append_printf(name, "_%u", use_count);
    return g_string_free(name, false);
}

static void set_metric_title(struct chart *chart, const struct metric_extremes *extremes,
                             const struct value_phrase *phrase)
{
    const size_t n = extremes->n;
    g_autofree char *prefix = n == NO_SIZE ? g_strdup("On this file")
                                           : g_strdup_printf("With %s item%s", format_count(n).text,
                                                             get_plural_suffix(n));
    set_min_max_chart_title(chart, prefix, &extremes->range, format_series_label, phrase);
}

static void plot_unused_percent(struct chart *chart, struct chart_line *line,
                                const struct series *series)
{
    for (size_t i = 0; i < series->results->len; i++) {
        const struct case_result *result = series_get_result(series, i);
        chart_add_point(chart, line, (double)result->key.n,
                        make_exact_estimate(100 * case_result_get_unused_fraction(result)));
    }
}

static void add_metric_chart(struct chart_context *context, const struct series_group *group,
                             const struct metric_chart_spec *spec)
{
    /*
     * The largest ratio of `extremes.range.max` to `extremes.range.min` at which a CHART_ROWS chart
     * uses a linear axis, which shows narrow ranges more accurately.
     */
    constexpr int MAX_LINEAR_AXIS_RATIO = 30;
    g_autoptr(GPtrArray) series_list = select_distinct_series(group, spec->metric);
    const struct metric_extremes extremes = find_metric_extremes(series_list, spec->metric);
    const bool has_single_size = series_list_has_single_size(series_list);
    const bool has_wide_range =
        extremes.range.min > 0 && extremes.range.max > MAX_LINEAR_AXIS_RATIO * extremes.range.min;
    const bool is_percentage = spec->metric == METRIC_MEAN_WASTED_BYTES;
    const bool is_counted = metric_descriptors[spec->metric].source == SOURCE_MODEL;

    g_autofree char *name = make_unique_chart_file_name(context, group, spec->name);
    g_autofree char *description =
        g_strdup_printf("%s: %s", spec->description, format_group_title(group));
    struct chart *chart = chart_new(name, description, has_single_size ? CHART_ROWS : CHART_LINES,
                                    SIZE_AXIS_LABEL, spec->y_label);
    chart->is_x_log = !has_single_size;
    chart->is_y_log = !is_percentage && (!has_single_size || has_wide_range);
    g_string_assign(chart->note, is_counted ? "Counted, not timed. " : SAMPLE_RANGE_NOTE);

    /* A counter's note is about its values between sizes, so a single size does not need it. */
    if (spec->note && !(is_counted && has_single_size))
        g_string_append(chart->note, spec->note);
    set_metric_title(chart, &extremes, &spec->title_phrase);

    const double scale = spec->metric == METRIC_PEAK_RSS_BYTES ? 1 / BYTES_PER_MIB : 1;
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        struct chart_line *line = add_series_line(context->document, chart, series);
        if (is_percentage)
            plot_unused_percent(chart, line, series);
        else
            plot_series_metric(chart, line, series, spec->metric, scale);
    }
    document_add_chart(context->document, chart);
}

/*
 * Returns a new array of at most MAX_SERIES_COUNT primary configurations of `group`. If `group` has
 * more than MAX_SERIES_COUNT series, selects only policies with a fixed line style.
 */
static GPtrArray *select_copy_chart_series(const struct series_group *group)
{
    constexpr int MAX_SERIES_COUNT = 5;
    GPtrArray *selected = g_ptr_array_new();
    for (size_t i = 0; i < group->series->len && selected->len < MAX_SERIES_COUNT; i++) {
        struct series *series = group->series->pdata[i];
        if (!series->is_primary_config)
            continue;
        struct line_style fixed_style;
        if (group->series->len <= MAX_SERIES_COUNT ||
            find_policy_line_style(series->key->subject, &fixed_style))
            g_ptr_array_add(selected, series);
    }
    return selected;
}

static void plot_copy_metric(struct chart *chart, const struct series *series,
                             enum metric_id metric, const char *label_suffix,
                             struct line_style style)
{
    const char *series_label = format_series_label(series);
    g_autofree char *label = g_strconcat(series_label, label_suffix, nullptr);
    plot_series_metric(chart, chart_add_line(chart, label, series_label, style), series, metric, 1);
}

static void add_copied_bytes_chart(struct chart_context *context, const struct series_group *group)
{
    g_autofree char *name = make_unique_chart_file_name(context, group, "copied");
    g_autofree char *description = g_strconcat(
        "Bytes that reallocs could copy, and bytes that moved: ", format_group_title(group),
        nullptr);
    struct chart *chart = chart_new(name, description, CHART_LINES, SIZE_AXIS_LABEL, "bytes");
    chart->is_x_log = chart->is_y_log = true;
    g_string_assign(
        chart->note,
        "At most is the cost if every realloc copies every item. Moved counts only those that "
        "changed the array's address, cold; the kernel can move a large one without a copy. ");
    g_autoptr(GPtrArray) series_list = select_copy_chart_series(group);
    for (size_t i = 0; i < series_list->len; i++) {
        const struct series *series = series_list->pdata[i];
        const struct line_style style = get_series_style(context->document, series);
        plot_copy_metric(chart, series, METRIC_COPY_BYTES, " at most", style);
        plot_copy_metric(chart, series, METRIC_MOVED_BYTES, " moved",
                         line_style_make_variant(style));
    }
    const struct series *max_series = find_max_copy_series(series_list);
    if (max_series) {
        const struct case_result *result = series_get_last_result(max_series);
        chart_set_title(chart, "The reallocs of %s could copy %s, and moved %s",
                        format_series_label(max_series),
                        format_bytes(get_metric_median(result, METRIC_COPY_BYTES)).text,
                        format_bytes(get_metric_median(result, METRIC_MOVED_BYTES)).text);
    }
    document_add_chart(context->document, chart);
}

/* Adds a scatter chart of the policies' mean time against their mean unused capacity. */
static void add_time_vs_unused_capacity_chart(struct chart_context *context,
                                              const struct series_group *group)
{
    const struct size_range sizes = series_group_get_ranked_range(group, NO_SIZE);
    if (!sizes.count)
        return;
    g_autofree char *name = make_unique_chart_file_name(context, group, "time against waste");
    g_autofree char *description = g_strdup_printf(
        "Time against waste: %s, %s", format_group_title(group), format_size_set(sizes).text);
    struct chart *chart =
        chart_new(name, description, CHART_SCATTER, "mean waste (% of allocated bytes)",
                  "ns per op, warm (geometric mean)");
    g_autoptr(GPtrArray) untimed_series = g_ptr_array_new();
    for (size_t i = 0; i < group->series->len; i++) {
        struct series *series = group->series->pdata[i];
        if (series->is_container || !series->uses_primary_allocator)
            continue;
        if (isnan(series->mean_time.median))
            g_ptr_array_add(untimed_series, series);
        else
            chart_add_point(chart, add_series_line(context->document, chart, series),
                            100 * series->mean_unused_fraction, series->mean_time);
    }
    append_excluded_series(chart->note, untimed_series, "timed");
    add_frontier_chart(context->document, chart, "waste");
}

/* Returns the narrowest scope that includes `group`, which must not be `main_group`. */
static enum chart_scope get_group_chart_scope(const struct series_group *group,
                                              const struct series_group *main_group)
{
    const struct series *first = group->series->pdata[0];
    if (first->key->n == NO_SIZE)
        return SCOPE_FILE_WORKLOADS;
    return group->workload == main_group->workload ? SCOPE_MAIN_WORKLOAD : SCOPE_ALL_GROUPS;
}

void add_metric_charts(struct document *document, const GPtrArray *groups,
                       const struct series_group *main_group, bool is_brief, bool has_pop_chart)
{
    g_autoptr(GHashTable) name_counts =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    struct chart_context context = {.document = document, .name_counts = name_counts};
    for (size_t i = 0; i < G_N_ELEMENTS(chart_specs); i++) {
        if (!is_brief || !chart_specs[i].is_secondary)
            add_metric_chart(&context, main_group, &chart_specs[i]);
    }
    add_copied_bytes_chart(&context, main_group);
    if (!is_brief)
        add_time_vs_unused_capacity_chart(&context, main_group);

    for (size_t i = 0; i < groups->len; i++) {
        const struct series_group *group = groups->pdata[i];
        const bool has_other_chart =
            group->is_application || (has_pop_chart && g_str_has_prefix(group->workload, "pop-"));
        if (group == main_group || (is_brief && has_other_chart))
            continue;
        for (size_t j = 0; j < G_N_ELEMENTS(chart_specs); j++) {
            if (chart_specs[j].scope >= get_group_chart_scope(group, main_group))
                add_metric_chart(&context, group, &chart_specs[j]);
        }
    }
}
