#include "report/sections/series_lines.h"

#include "report/sections/series_labels.h"
#include "util/intern.h"

#include <math.h>

static bool find_fixed_style(struct subject_id subject, struct line_style *style)
{
    return !subject.is_container && find_policy_line_style(subject.name, style);
}

static void *get_palette_key(const struct run *run, struct subject_id subject)
{
    return (void *)intern_string(run_get_subject_label(run, subject));
}

void assign_palette_indices(struct document *document, const struct run *run)
{
    GHashTable *indices = document->palette_indices;
    for (size_t i = 0; i < run->results->len; i++) {
        const struct case_result *result = run->results->pdata[i];
        const struct subject_id subject = case_key_get_subject(&result->key);
        void *key = get_palette_key(run, subject);
        struct line_style fixed_style;
        if (!g_hash_table_contains(indices, key) && !find_fixed_style(subject, &fixed_style))
            g_hash_table_insert(indices, key, GUINT_TO_POINTER(g_hash_table_size(indices)));
    }
}

struct line_style get_series_style(const struct document *document, const struct series *series)
{
    const struct subject_id subject = case_key_get_subject(series->key);
    struct line_style style;
    if (!find_fixed_style(subject, &style)) {
        const void *index =
            g_hash_table_lookup(document->palette_indices, get_palette_key(series->run, subject));
        style = get_palette_line_style(GPOINTER_TO_UINT(index));
    }
    const bool is_primary =
        series->is_container ? series->uses_primary_allocator : series->is_primary_config;
    return is_primary ? style : line_style_make_variant(style);
}

struct chart_line *add_series_line(const struct document *document, struct chart *chart,
                                   const struct series *series)
{
    struct line_style style = get_series_style(document, series);
    if (chart->lines->len && style.dash >= DASH_FIRST_PATTERN) {
        const struct chart_line *previous = chart->lines->pdata[chart->lines->len - 1];
        const int previous_pattern = previous->style.dash - DASH_FIRST_PATTERN;
        if (previous->style.colour == style.colour && previous_pattern >= 0)
            style.dash = DASH_FIRST_PATTERN + (previous_pattern + 1) % DASH_PATTERN_COUNT;
    }
    const char *label = format_series_label(series);
    return chart_add_line(chart, label, label, style);
}

void plot_series_metric(struct chart *chart, struct chart_line *line, const struct series *series,
                        enum metric_id metric, double scale)
{
    const bool is_measured = metric_descriptors[metric].source != SOURCE_MODEL;
    for (size_t i = 0; i < series->results->len; i++) {
        const struct case_result *result = series_get_result(series, i);
        const double x = result->key.n == NO_SIZE ? 1 : (double)result->key.n;
        const struct estimate value = get_metric_estimate(result, metric);
        if (is_measured && is_result_skipped_or_failed(result) && x > 0 && isnan(value.median))
            g_array_append_val(line->missing_x, x);
        const struct estimate y = {
            .median = scale * value.median, .low = scale * value.low, .high = scale * value.high};
        chart_add_point(chart, line, x, y);
    }
}
