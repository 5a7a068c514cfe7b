#include "report/chart/svg.h"

#include "report/markup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct svg_rewriter {
    struct chart *chart;
    const struct gnuplot_script *script;
    const struct plot_layer *layer; /* The layer whose <g> element started last, or NULL. */
    size_t next_layer_index, next_marker_index;
};

static struct short_string format_tooltip_value(double value)
{
    if (value == floor(value) && value < 1e30)
        return format_count((u128)value);
    struct short_string formatted;
    g_ascii_formatd(formatted.text, sizeof formatted.text, "%.6g", value);
    return formatted;
}

static void append_tooltip(struct chart *chart, const struct chart_line *line,
                           const struct chart_point *point)
{
    g_autoptr(GString) tooltip = g_string_new(line->label);
    if (chart->kind != CHART_ROWS)
        g_string_append_printf(tooltip, "\n%s: %s", chart->x_label,
                               format_tooltip_value(point->x).text);
    g_string_append_printf(tooltip, "\n%s: %s", chart->y_label,
                           format_tooltip_value(point->y.median).text);
    if (point->y.low != point->y.high)
        g_string_append_printf(tooltip, " (%s to %s)", format_tooltip_value(point->y.low).text,
                               format_tooltip_value(point->y.high).text);
    g_string_append(chart->svg, "<title>");
    append_escaped_xml(chart->svg, tooltip->str);
    g_string_append(chart->svg, "</title>");
}

/*
 * The next four functions return the end of the input that they consumed, or NULL if `input` does
 * not match.
 */

static const char *replace_placeholder(struct svg_rewriter *rewriter, const char *input)
{
    if (*input != '~')
        return nullptr;
    char *end;
    const size_t index = strtoul(input + 1, &end, 10);
    if (*end != '~' || index >= rewriter->script->texts->len)
        return nullptr;
    append_escaped_xml(rewriter->chart->svg, rewriter->script->texts->pdata[index]);
    return end + 1 + strspn(end + 1, "x");
}

/* Skips gnuplot's <title> element at `input`, which a browser would show as a tooltip. */
static const char *skip_title_element(const char *input)
{
    const char *end = g_str_has_prefix(input, "<title>") ? strstr(input, "</title>") : nullptr;
    return end ? end + strlen("</title>") : nullptr;
}

/*
 * Rewrites the group start tag at `input` without its id, which would not be unique in a page with
 * several charts.
 */
static const char *rewrite_layer_start(struct svg_rewriter *rewriter, const char *input)
{
    const GArray *layers = rewriter->script->layers;
    if (!g_str_has_prefix(input, "<g id=\"gnuplot_plot_") ||
        rewriter->next_layer_index >= layers->len)
        return nullptr;
    rewriter->layer = &g_array_index(layers, struct plot_layer, rewriter->next_layer_index++);
    rewriter->next_marker_index = 0;
    g_string_append(rewriter->chart->svg, "<g");
    return strchr(input + strlen("<g id=\""), '"') + 1;
}

static const char *rewrite_marker(struct svg_rewriter *rewriter, const char *input)
{
    const struct plot_layer *layer = rewriter->layer;
    if (!g_str_has_prefix(input, "<use ") || !layer || !layer->has_markers ||
        rewriter->next_marker_index >= layer->line->points->len)
        return nullptr;
    const char *end = strstr(input, "/>");
    if (!end)
        return nullptr;
    GString *svg = rewriter->chart->svg;
    g_string_append_len(svg, input, end - input);
    g_string_append_c(svg, '>');
    append_tooltip(rewriter->chart, layer->line,
                   chart_line_get_point(layer->line, rewriter->next_marker_index++));
    g_string_append(svg, "</use>");
    return end + strlen("/>");
}

/*
 * Rewrites the tag or placeholder at `input`, which starts with < or ~. Returns the end of the
 * consumed input.
 */
static const char *rewrite_svg_token(struct svg_rewriter *rewriter, const char *input)
{
    const char *end = replace_placeholder(rewriter, input);
    if (!end)
        end = skip_title_element(input);
    if (!end)
        end = rewrite_layer_start(rewriter, input);
    if (!end)
        end = rewrite_marker(rewriter, input);
    if (end)
        return end;
    g_string_append_c(rewriter->chart->svg, *input);
    return input + 1;
}

/*
 * Removes the empty groups from `svg`. gnuplot starts a group at every change of style, and leaves
 * most of them empty.
 */
static void remove_empty_groups(GString *svg)
{
    static GRegex *empty_group;
    if (g_once_init_enter(&empty_group))
        g_once_init_leave(&empty_group,
                          g_regex_new("<g fill[^>]*>\\s*</g>\\s*", G_REGEX_RAW, 0, nullptr));
    g_autofree char *compacted =
        g_regex_replace_literal(empty_group, svg->str, -1, 0, "", 0, nullptr);
    g_string_assign(svg, compacted);
}

void chart_set_svg(struct chart *chart, const struct gnuplot_script *script,
                   const char *gnuplot_output)
{
    struct svg_rewriter rewriter = {.chart = chart, .script = script};
    const char *input = gnuplot_output;
    while (*input) {
        const size_t literal_length = strcspn(input, "<~");
        g_string_append_len(chart->svg, input, (gssize)literal_length);
        input += literal_length;
        if (*input)
            input = rewrite_svg_token(&rewriter, input);
    }
    remove_empty_groups(chart->svg);
}
