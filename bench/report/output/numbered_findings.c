#include "report/output/numbered_findings.h"

#include "report/markup.h"
#include "report/text.h"
#include "util/escape.h"

#include <string.h>

constexpr int MIN_FIGURE_COLUMN = 50;
constexpr int FIGURE_MARGIN = 2;

/* Returns the width of the number that precedes the finding at `index`, with its ". ". */
static size_t compute_indent_width(size_t index)
{
    return (size_t)g_snprintf(nullptr, 0, "%zu. ", index + 1);
}

/* Returns the terminal column at which every `share` and `saving` of `findings` starts. */
static size_t compute_figure_column(const GArray *findings)
{
    size_t column = MIN_FIGURE_COLUMN, figure_width = 0;
    for (size_t i = 0; i < findings->len; i++) {
        const struct numbered_finding *finding =
            &g_array_index(findings, struct numbered_finding, i);
        const size_t text_width = MAX(strlen(finding->location), strlen(finding->fix));
        column = MAX(column, compute_indent_width(i) + text_width + FIGURE_MARGIN);
        figure_width = MAX(figure_width, strlen(finding->share));
        figure_width = MAX(figure_width, strlen(finding->saving));
    }
    const size_t max_column = TERMINAL_COLUMNS - MIN(figure_width, TERMINAL_COLUMNS);
    return MIN(column, max_column);
}

/*
 * Prints `prefix` and `text`, and then `figure` at `column`. If `text` reaches `column`, `figure`
 * follows it directly, or starts a new line if it would exceed TERMINAL_COLUMNS.
 */
static void print_line_with_figure(const char *prefix, const char *text, const char *figure,
                                   size_t column)
{
    g_autofree char *printable = escape_control_characters(text, "");
    const size_t width = strlen(prefix) + (size_t)g_utf8_strlen(printable, -1);
    const size_t start = MAX(column, width + FIGURE_MARGIN);
    if (start + strlen(figure) <= TERMINAL_COLUMNS) {
        printf("%s%s%*s%s\n", prefix, printable, (int)(start - width), "", figure);
    } else {
        print_paragraph(prefix, text);
        printf("%*s%s\n", (int)column, "", figure);
    }
}

void print_numbered_findings(const GArray *findings)
{
    const size_t column = compute_figure_column(findings);
    for (size_t i = 0; i < findings->len; i++) {
        const struct numbered_finding *finding =
            &g_array_index(findings, struct numbered_finding, i);
        g_autofree char *number = g_strdup_printf("%zu. ", i + 1);
        g_autofree char *indent = g_strnfill(compute_indent_width(i), ' ');
        printf("\n");
        print_line_with_figure(number, finding->location, finding->share, column);
        print_paragraph(indent, finding->problem);
        print_line_with_figure(indent, finding->fix, finding->saving, column);
        if (finding->note)
            print_paragraph(indent, finding->note);
    }
}

/* Appends a hard line break, and `text` indented as part of list item `index`, to `output`. */
static void append_markdown_item_line(GString *output, size_t index, const char *text)
{
    g_string_append_printf(output, "\\\n%*s", (int)compute_indent_width(index), "");
    append_escaped_markdown(output, text);
}

void append_markdown_numbered_findings(GString *output, const GArray *findings)
{
    for (size_t i = 0; i < findings->len; i++) {
        const struct numbered_finding *finding =
            &g_array_index(findings, struct numbered_finding, i);
        g_string_append_printf(output, "%zu. **", i + 1);
        append_escaped_markdown(output, finding->location);
        g_string_append(output, "** &emsp; ");
        append_escaped_markdown(output, finding->share);
        append_markdown_item_line(output, i, finding->problem);
        append_markdown_item_line(output, i, finding->fix);
        g_string_append(output, " &emsp; ");
        append_escaped_markdown(output, finding->saving);
        if (finding->note)
            append_markdown_item_line(output, i, finding->note);
        g_string_append(output, "\n\n");
    }
}

static void append_html_line_with_figure(GString *output, const char *tag, const char *text,
                                         const char *figure)
{
    g_string_append(output, "<div class=\"with-figure\">");
    append_xml_element(output, tag, text);
    append_xml_element(output, "span", figure);
    g_string_append(output, "</div>\n");
}

void append_html_numbered_findings(GString *output, const GArray *findings)
{
    if (!findings->len)
        return;
    g_string_append(output, "<ol class=\"findings\">\n");
    for (size_t i = 0; i < findings->len; i++) {
        const struct numbered_finding *finding =
            &g_array_index(findings, struct numbered_finding, i);
        g_string_append(output, "<li>\n");
        append_html_line_with_figure(output, "strong", finding->location, finding->share);
        append_xml_element(output, "div", finding->problem);
        append_html_line_with_figure(output, "span", finding->fix, finding->saving);
        if (finding->note)
            append_xml_element(output, "div", finding->note);
        g_string_append(output, "</li>\n");
    }
    g_string_append(output, "</ol>\n");
}
