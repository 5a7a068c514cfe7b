#include "report/chart/postprocess.h"

#include "report/chart/axis_range.h"
#include "report/text.h"

#include <math.h>
#include <string.h>

static bool are_arrays_equal(GArray *a, GArray *b)
{
    return a->len == b->len &&
           (!a->len || memcmp(a->data, b->data, (size_t)a->len * g_array_get_element_size(a)) == 0);
}

static bool are_lines_equal(const struct chart_line *a, const struct chart_line *b)
{
    return a->points->len && are_arrays_equal(a->points, b->points) &&
           are_arrays_equal(a->missing_x, b->missing_x);
}

/* Replaces each set of equal lines of `chart` by one line with the label "a = b". */
static void merge_equal_lines(struct chart *chart)
{
    constexpr int MAX_UNTRUNCATED_LABEL_LENGTH = 26;
    for (guint i = 0; i < chart->lines->len; i++) {
        struct chart_line *line = chart->lines->pdata[i];
        g_autoptr(GString) label = g_string_new(line->label);
        for (guint j = i + 1; j < chart->lines->len;) {
            const struct chart_line *other = chart_get_line(chart, j);
            if (are_lines_equal(line, other)) {
                g_string_append_printf(label, " = %s", other->label);
                g_ptr_array_extend(line->subjects, other->subjects, nullptr, nullptr);
                g_ptr_array_remove_index(chart->lines, j);
            } else {
                j++;
            }
        }
        if (label->len > MAX(strlen(line->label), MAX_UNTRUNCATED_LABEL_LENGTH))
            g_string_append_printf(chart->note, "Equal: %s. ", label->str);
        g_free(line->label);
        line->label = g_strdup(label->str);
    }
}

/* Returns whether the markers of `b` cover at least two thirds of the markers of `a`. */
static bool is_line_occluded(const struct chart_line *a, const struct chart_line *b,
                             const struct axis_range *y_range)
{
    constexpr double MARKER_HEIGHT = 0.025; /* As a fraction of the y axis length. */
    size_t covered_count = 0;
    for (size_t i = 0; i < MIN(a->points->len, b->points->len); i++) {
        const struct chart_point *first = chart_line_get_point(a, i);
        const struct chart_point *second = chart_line_get_point(b, i);
        const double distance = fabs(axis_range_normalize_value(y_range, first->y.median) -
                                     axis_range_normalize_value(y_range, second->y.median));
        covered_count += first->x == second->x && distance < MARKER_HEIGHT;
    }
    return covered_count && 3 * covered_count >= 2 * (size_t)a->points->len;
}

/*
 * Sets each line's `overlap_count`, and lists overlapping lines in `chart->note`. `chart` has at
 * most CHART_MAX_OVERLAID_LINES lines.
 */
static void mark_overlapping_lines(struct chart *chart)
{
    const struct axis_range y_range = compute_chart_ranges(chart).y;
    bool is_in_note[CHART_MAX_OVERLAID_LINES] = {};
    for (size_t i = 0; i < chart->lines->len; i++) {
        struct chart_line *line = chart->lines->pdata[i];
        g_autoptr(GPtrArray) labels = g_ptr_array_new();
        g_ptr_array_add(labels, line->label);
        for (size_t j = i + 1; j < chart->lines->len; j++) {
            const struct chart_line *other = chart_get_line(chart, j);
            if (!is_line_occluded(line, other, &y_range))
                continue;
            line->overlap_count++;
            is_in_note[j] = true;
            g_ptr_array_add(labels, other->label);
        }
        if (line->overlap_count && !is_in_note[i]) {
            g_string_append(chart->note, "The lines of ");
            append_comma_separated_list(chart->note, labels, CHART_MAX_OVERLAID_LINES);
            g_string_append(chart->note, " mostly overlap. ");
        }
    }
}

/*
 * Removes the lines with no points and no `missing_x`. Returns the total number of points in
 * `chart`. Appends a sentence to `chart->note` if any line has `missing_x`.
 */
static size_t remove_empty_lines(struct chart *chart)
{
    size_t point_count = 0, missing_count = 0;
    for (guint i = chart->lines->len; i--;) {
        const struct chart_line *line = chart_get_line(chart, i);
        point_count += line->points->len;
        missing_count += line->missing_x->len;
        if (!line->points->len && !line->missing_x->len)
            g_ptr_array_remove_index(chart->lines, i);
    }
    if (missing_count)
        g_string_append(chart->note,
                        "A cross at the edge marks a case that was skipped or failed. ");
    return point_count;
}

/* Returns a copy of `chart` without its lines, as page `page_index` of `page_count`. */
static struct chart *create_chart_page(const struct chart *chart, size_t page_index,
                                       size_t page_count)
{
    g_autofree char *name = page_index ? g_strdup_printf("%s-page-%zu", chart->name, page_index + 1)
                                       : g_strdup(chart->name);
    struct chart *page =
        chart_new(name, chart->description, chart->kind, chart->x_label, chart->y_label);
    chart_set_title(page, "%s", chart->title);
    page->is_x_log = chart->is_x_log;
    page->is_y_log = chart->is_y_log;
    page->baseline = chart->baseline;
    page->chapter_index = chart->chapter_index;
    page->page_index = page_index;
    page->page_count = page_count;
    g_string_assign(page->note, chart->note->str);
    return page;
}

/*
 * Moves the lines of `chart` into new charts with nearly equal line counts, and appends those to
 * `pages`.
 */
static void split_chart_into_pages(struct chart *chart, GPtrArray *pages)
{
    size_t line_count;
    g_autofree void **lines = g_ptr_array_steal(chart->lines, &line_count);
    const size_t page_count = (line_count + CHART_MAX_SERIES - 1) / CHART_MAX_SERIES;
    for (size_t i = 0; i < page_count; i++) {
        struct chart *page = create_chart_page(chart, i, page_count);
        for (size_t j = i * line_count / page_count; j < (i + 1) * line_count / page_count; j++)
            g_ptr_array_add(page->lines, lines[j]);
        g_ptr_array_add(pages, page);
    }
}

void chart_postprocess(struct chart *chart, GPtrArray *pages)
{
    if (remove_empty_lines(chart) > 0) {
        if (chart->is_x_log && chart->is_y_log)
            g_string_append(chart->note, "Both axes are log scales. ");
        else if (chart->is_x_log || chart->is_y_log)
            g_string_append(chart->note, "One axis is a log scale. ");
        if (chart->kind != CHART_ROWS && chart->kind != CHART_SCATTER)
            merge_equal_lines(chart);
        if (chart->kind == CHART_LINES && chart->lines->len <= CHART_MAX_OVERLAID_LINES)
            mark_overlapping_lines(chart);
        split_chart_into_pages(chart, pages);
    }
    chart_free(chart);
}
