/*
 * A chart as data. plot.c renders it as SVG, and output/chart_data.c serializes it for a browser.
 */
#ifndef REPORT_CHART_CHART_H
#define REPORT_CHART_CHART_H

#include "analysis/statistics.h"
#include "report/chart/line_style.h"

enum chart_kind {
    CHART_LINES,
    CHART_STEPS,   /* Lines without markers, whose points are the corners of a step function. */
    CHART_ROWS,    /* One row for each line, with its single point's y on the horizontal axis. */
    CHART_SCATTER, /* One labeled point for each line, and their Pareto frontier. */
    CHART_SPIKES,  /* One panel for each line: an impulse at each x, and a curve of `overlay`. */
    CHART_SLOTS,   /* One panel for each line: y boxes at each x, with `overlay` of them filled. */
};

constexpr int CHART_MAX_SERIES = 30;         /* A chart with more lines is split into pages. */
constexpr int CHART_MAX_OVERLAID_LINES = 10; /* An SVG with more lines has one panel for each. */

struct chart_point {
    double x;
    struct estimate y;
    double overlay; /* Used by CHART_SPIKES and CHART_SLOTS. */
};

struct chart_line {
    char *label;
    char *caption;       /* Shown in the line's panel; may be NULL. */
    GPtrArray *subjects; /* The interned labels of the subjects that it represents; may be empty. */
    struct line_style style;
    /*
     * The number of later lines that overlap this line. The stroke is widened accordingly, to
     * remain visible.
     */
    size_t overlap_count;
    GArray *points;    /* Of struct chart_point. */
    GArray *missing_x; /* Of double: the x of each skipped or failed case. */
};

struct chart {
    char *name;                    /* The base name of the chart's SVG file. */
    char *title;                   /* The conclusion to draw from the chart. */
    char *description;             /* A description of the plotted quantities. */
    const char *x_label, *y_label; /* The axis labels, including units. Not owned. */
    enum chart_kind kind;
    bool is_x_log, is_y_log;
    double baseline;  /* The y of a reference line, such as a ratio of 1; 0 for none. */
    GPtrArray *lines; /* Of struct chart_line. */
    GString *note;
    size_t chapter_index;          /* An index into the document's chapters. */
    size_t page_index, page_count; /* A chart with many lines is split into several files. */
    GString *svg;                  /* Empty until plot_charts() has run. */
};

/* Returns a new chart, whose title is `description` until chart_set_title() is called. */
struct chart *chart_new(const char *name, const char *description, enum chart_kind kind,
                        const char *x_label, const char *y_label);
void chart_free(struct chart *chart);
void chart_set_title(struct chart *chart, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns a new string: the path of the SVG file of `chart`, relative to the run directory. */
char *chart_get_path(const struct chart *chart);

/*
 * Appends a line with `label`, `style` and no points to `chart`, which owns it, and returns the
 * line. `subject_label` may be NULL.
 */
struct chart_line *chart_add_line(struct chart *chart, const char *label, const char *subject_label,
                                  struct line_style style);

/*
 * Appends the point (`x`, `y`) to `line`, unless a coordinate is not finite. Also omits a point
 * with a non-positive coordinate on a log axis, and then adds a sentence to `chart->note`.
 */
void chart_add_point(struct chart *chart, struct chart_line *line, double x, struct estimate y);

static inline const struct chart_line *chart_get_line(const struct chart *chart, size_t index)
{
    return chart->lines->pdata[index];
}

static inline const struct chart_point *chart_line_get_point(const struct chart_line *line,
                                                             size_t index)
{
    return &g_array_index(line->points, struct chart_point, index);
}

static inline struct estimate make_exact_estimate(double value)
{
    return (struct estimate){value, value, value};
}

#endif
