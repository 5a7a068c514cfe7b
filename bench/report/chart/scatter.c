#include "report/chart/scatter.h"

#include "analysis/pareto.h"

#include <math.h>

constexpr int MAX_LABEL_LENGTH = 44;
constexpr int LABEL_HEIGHT = 18;
constexpr int CHARACTER_WIDTH = 8;
constexpr int MARKER_RADIUS = 7;
constexpr int CANDIDATE_POSITION_COUNT = 120;

/* A rectangle, in pixels from the bottom left of the plot area. */
struct bounding_box {
    double left, right, bottom, top;
};

struct label_layout {
    struct canvas *canvas;
    double width, height;   /* The size of the plot area, in pixels. */
    GArray *occupied_boxes; /* Of struct bounding_box. */
};

GArray *scatter_collect_points(const struct chart *chart)
{
    GArray *points = g_array_new(false, false, sizeof(struct pareto_point));
    for (size_t i = 0; i < chart->lines->len; i++) {
        const struct chart_line *line = chart_get_line(chart, i);
        if (!line->points->len)
            continue;
        const struct chart_point *point = chart_line_get_point(line, 0);
        const struct pareto_point costs = {.x = point->x, .y = point->y.median, .source = line};
        g_array_append_val(points, costs);
    }
    return points;
}

void scatter_add_frontier(struct canvas *canvas)
{
    g_autoptr(GArray) points = scatter_collect_points(canvas->chart);
    g_autoptr(GArray) frontier = compute_pareto_frontier(points, 1);
    for (size_t i = 1; i < frontier->len; i++) {
        const struct pareto_point from = g_array_index(frontier, struct pareto_point, i - 1);
        const struct pareto_point to = g_array_index(frontier, struct pareto_point, i);
        gnuplot_append_source(
            canvas->script,
            "set arrow from %.9g,%.9g to %.9g,%.9g nohead back lw 3 lc rgb '#cccccc'\n", from.x,
            from.y, to.x, to.y);
    }
}

static bool is_label_box_available(const struct label_layout *layout, struct bounding_box box)
{
    for (size_t i = 0; i < layout->occupied_boxes->len; i++) {
        const struct bounding_box other =
            g_array_index(layout->occupied_boxes, struct bounding_box, i);
        if (box.left < other.right && other.left < box.right && box.bottom < other.top &&
            other.bottom < box.top)
            return false;
    }
    return box.left >= 0 && box.right <= layout->width + 20 && box.bottom >= 0 &&
           box.top <= layout->height;
}

/*
 * Sets `x` and `y` to the pixel position of the point of `line`. Returns false if `line` has no
 * point.
 */
static bool find_marker_position(const struct label_layout *layout, const struct chart_line *line,
                                 double *x, double *y)
{
    if (!line->points->len)
        return false;
    const struct chart_point *point = chart_line_get_point(line, 0);
    *x = axis_range_normalize_value(&layout->canvas->ranges.x, point->x) * layout->width;
    *y = axis_range_normalize_value(&layout->canvas->ranges.y, point->y.median) * layout->height;
    return true;
}

/*
 * Returns candidate position `index` for the label of the marker at `x`, `y`. Candidates alternate
 * between the marker's right and left, at vertical offsets of 0, 1, -1, 2, -2 ... times
 * LABEL_HEIGHT / 2 pixels.
 */
static struct bounding_box compute_candidate_label_box(int index, double x, double y,
                                                       double label_width)
{
    const int row = index / 2;
    const int offset = (row + 1) / 2 * (row % 2 ? 1 : -1);
    const double gap = offset ? 28 : 12;
    const double left = index % 2 ? x - gap - label_width : x + gap;
    return (struct bounding_box){.left = left,
                                 .right = left + label_width,
                                 .bottom = y + (offset - 1) * LABEL_HEIGHT / 2.0,
                                 .top = y + (offset + 1) * LABEL_HEIGHT / 2.0};
}

/*
 * Places the label of `line` at the first candidate position for which is_label_box_available() is
 * true. Uses the last position if none is available. `x` and `y` are the marker's position in
 * pixels.
 */
static void add_point_label(struct label_layout *layout, const struct chart_line *line, double x,
                            double y)
{
    const double label_width =
        CHARACTER_WIDTH * fmin(MAX_LABEL_LENGTH, (double)g_utf8_strlen(line->label, -1)) + 4;
    int index = 0;
    while (index + 1 < CANDIDATE_POSITION_COUNT &&
           !is_label_box_available(layout, compute_candidate_label_box(index, x, y, label_width)))
        index++;
    const struct bounding_box box = compute_candidate_label_box(index, x, y, label_width);
    g_array_append_val(layout->occupied_boxes, box);

    struct gnuplot_script *script = layout->canvas->script;
    const bool is_left_of_marker = box.right < x;
    const double anchor_x = (is_left_of_marker ? box.right : box.left) / layout->width;
    const double anchor_y = (box.bottom + box.top) / 2 / layout->height;
    gnuplot_append_source(script, "set label ");
    gnuplot_append_text(script, line->label, MAX_LABEL_LENGTH);
    gnuplot_append_source(script, "at graph %.4f,%.4f %s front font ',16'\n", anchor_x, anchor_y,
                          is_left_of_marker ? "right" : "left");
    if (index >= 2) /* A leader line connects a displaced label to its marker. */
        gnuplot_append_source(
            script,
            "set arrow from graph %.4f,%.4f to graph %.4f,%.4f nohead back lw 0.6 lc rgb '%s'\n",
            x / layout->width, y / layout->height, anchor_x, anchor_y, line->style.colour);
}

void scatter_add_labels(struct canvas *canvas, double width, double height)
{
    const struct chart *chart = canvas->chart;
    g_autoptr(GArray) occupied_boxes = g_array_new(false, false, sizeof(struct bounding_box));
    struct label_layout layout = {canvas, width, height, occupied_boxes};
    double x, y;
    /*
     * Add every marker to `occupied_boxes` before placing labels, so that no label overlaps a
     * marker.
     */
    for (size_t i = 0; i < chart->lines->len; i++) {
        if (!find_marker_position(&layout, chart_get_line(chart, i), &x, &y))
            continue;
        const struct bounding_box box = {x - MARKER_RADIUS, x + MARKER_RADIUS, y - MARKER_RADIUS,
                                         y + MARKER_RADIUS};
        g_array_append_val(occupied_boxes, box);
    }
    for (size_t i = 0; i < chart->lines->len; i++) {
        if (find_marker_position(&layout, chart_get_line(chart, i), &x, &y))
            add_point_label(&layout, chart_get_line(chart, i), x, y);
    }
}
