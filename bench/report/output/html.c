/* Renders report.html, a self-contained page. */
#include "build_config.h"
#include "report/markup.h"
#include "report/output/chart_data.h"
#include "report/output/glossary.h"
#include "report/output/numbered_findings.h"
#include "report/output/output.h"
#include "util/paths.h"

#include <string.h>

static bool embed_file(GString *output, const char *tag, const char *path, GError **error)
{
    g_autofree char *text = nullptr;
    if (!g_file_get_contents(path, &text, nullptr, error))
        return false;
    g_string_append_printf(output, "<%s>\n%s\n</%s>\n", tag, text, tag);
    return true;
}

static bool embed_data_file(GString *output, const char *tag, const char *name, GError **error)
{
    g_autofree char *path = get_data_path(name);
    return embed_file(output, tag, path, error);
}

/*
 * Returns the index of the column of `table` that stays visible while the others scroll: the column
 * named "case", or 0 if there is none.
 */
static size_t find_sticky_column(const struct table *table)
{
    size_t index = table->columns->len - 1;
    while (index && strcmp(table_get_column(table, index)->name, "case") != 0)
        index--;
    return index;
}

static const char *get_class_attribute(const struct table *table, size_t column,
                                       size_t sticky_column)
{
    const bool is_numeric = table_get_column(table, column)->is_numeric;
    if (column == sticky_column)
        return is_numeric ? " class=\"name n\"" : " class=\"name\"";
    return is_numeric ? " class=\"n\"" : "";
}

static void append_html_table(GString *output, const struct table *table)
{
    const size_t sticky_column = find_sticky_column(table);
    g_string_append(output, "<div class=\"scroll\"><table><thead><tr>");
    for (size_t i = 0; i < table->columns->len; i++) {
        g_string_append_printf(output, "<th%s>", get_class_attribute(table, i, sticky_column));
        append_xml_element(output, "span", table_get_column(table, i)->name);
    }
    g_string_append(output, "</thead><tbody>");
    for (size_t row = 0; row < table_get_row_count(table); row++) {
        g_string_append(output, "\n<tr");
        if (table_get_cell(table, row, 0)->subject)
            append_xml_attribute(output, "data-subject", table_get_cell(table, row, 0)->subject);
        g_string_append_c(output, '>');
        for (size_t i = 0; i < table->columns->len; i++) {
            const struct cell *cell = table_get_cell(table, row, i);
            g_string_append_printf(output, "<td%s", get_class_attribute(table, i, sticky_column));
            if (isfinite(cell->sort_key))
                g_string_append_printf(output, " data-v=\"%.9g\"", cell->sort_key);
            g_string_append_c(output, '>');
            append_escaped_xml(output, cell->text);
        }
    }
    g_string_append(output, "</tbody></table></div>\n");
}

static void append_html_sections(GString *output, const struct document *document, size_t chapter,
                                 bool precede_findings)
{
    for (size_t i = 0; i < document->sections->len; i++) {
        const struct section *section = &g_array_index(document->sections, struct section, i);
        if (section->chapter_index != chapter || section->precedes_findings != precede_findings)
            continue;
        g_string_append(output, section->visibility == VISIBLE_IN_HTML ? "<details><summary>"
                                                                       : "<details open><summary>");
        append_xml_element(output, "h3", section->title);
        g_string_append(output, "</summary>\n");
        if (section->table)
            append_html_table(output, section->table);
        else
            append_xml_element(output, "pre", section->commands);
        if (section->note)
            append_xml_element(output, "p", section->note);
        g_string_append(output, "</details>\n");
    }
}

static void append_html_findings(GString *output, const struct document *document, size_t chapter)
{
    const size_t initial_length = output->len;
    for (size_t i = 0; i < document->findings->len; i++) {
        const struct finding *finding = &g_array_index(document->findings, struct finding, i);
        if (finding->chapter_index != chapter)
            continue;
        if (output->len == initial_length)
            g_string_append(output, "<dl>\n");
        g_string_append(output, finding->is_warning ? "<div class=\"caution\">" : "<div>");
        append_xml_element(output, "dt", finding->topic);
        append_xml_element(output, "dd", finding->text);
        g_string_append(output, "</div>\n");
    }
    if (output->len > initial_length)
        g_string_append(output, "</dl>\n");
}

/*
 * Appends the charts of `chapter` to `output`: data for Chart.js if `is_interactive`, and otherwise
 * the SVG that gnuplot rendered.
 */
static void append_html_charts(GString *output, const struct document *document, size_t chapter,
                               bool is_interactive)
{
    for (size_t i = 0; i < document->charts->len; i++) {
        const struct chart *chart = document->charts->pdata[i];
        if (chart->chapter_index != chapter || (is_interactive && chart->page_index))
            continue;
        g_string_append_printf(output, "<figure id=\"chart-%s\">\n", chart->name);
        if (is_interactive) {
            g_string_append(output, "<figcaption>");
            append_xml_element(output, "h3", chart->title);
            if (strcmp(chart->title, chart->description) != 0)
                append_xml_element(output, "p", chart->description);
            g_string_append(output, "</figcaption>\n");
            append_chart_data(output, document->charts, i);
            g_string_append_printf(output,
                                   "<noscript>To draw it, this page needs JavaScript. The same "
                                   "chart is charts/%s.svg.</noscript>\n",
                                   chart->name);
            append_xml_element(output, "p", chart->note->str);
        } else {
            g_string_append(output, chart->svg->str);
        }
        g_string_append(output, "</figure>\n");
    }
}

/*
 * Appends chapter `chapter_index` of `document` to `output` and its link to `navigation`, unless
 * the chapter is empty.
 */
static void append_chapter(GString *output, GString *navigation, const struct document *document,
                           size_t chapter_index, bool is_interactive)
{
    const struct chapter *chapter =
        &g_array_index(document->chapters, struct chapter, chapter_index);
    g_autoptr(GString) body = g_string_new(nullptr);
    if (chapter_index == 0)
        append_html_numbered_findings(body, document->numbered_findings);
    append_html_sections(body, document, chapter_index, true);
    append_html_findings(body, document, chapter_index);
    append_html_charts(body, document, chapter_index, is_interactive);
    append_html_sections(body, document, chapter_index, false);
    if (!body->len)
        return;
    g_string_append_printf(navigation, "<a href=\"#part-%zu\">%s</a>\n", chapter_index,
                           chapter->title);
    g_string_append_printf(output, "<section id=\"part-%zu\">\n", chapter_index);
    append_xml_element(output, "h2", chapter->title);
    if (chapter->introduction)
        append_xml_element(output, "p", chapter->introduction);
    g_string_append_printf(output, "%s</section>\n", body->str);
}

static void append_page_header(GString *output, const struct document *document)
{
    g_string_append(output, "<header>\n");
    append_xml_element(output, "h1", document->title);
    if (document->introduction)
        append_xml_element(output, "p", document->introduction);
    g_auto(GStrv) paragraphs = g_strsplit(document->description->str, "\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        if (**paragraph)
            append_xml_element(output, "p", *paragraph);
    }
    if (document->headline->len)
        append_xml_element(output, "strong", document->headline->str);
    g_string_append(output, "</header>\n");
}

GString *document_render_html(const struct document *document, GError **error)
{
    g_autoptr(GString) chart_library = g_string_new(nullptr);
    const bool is_interactive =
        document->charts->len && embed_file(chart_library, "script", BUILD_CHART_JS, nullptr);
    g_autoptr(GString) navigation = g_string_new(nullptr);
    g_autoptr(GString) chapters = g_string_new(nullptr);
    for (size_t i = 0; i < document->chapters->len; i++)
        append_chapter(chapters, navigation, document, i, is_interactive);

    g_autoptr(GString) output =
        g_string_new("<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta "
                     "name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    append_xml_element(output, "title", document->title);
    if (!embed_data_file(output, "style", "report/page.css", error))
        return nullptr;
    g_string_append(output, "</head>\n<body>\n");
    append_page_header(output, document);
    g_string_append_printf(output,
                           "<nav aria-label=\"Index\">\n%s<a href=\"#words\">Words</a>\n</nav>\n%s"
                           "<section id=\"words\">\n<h2>Words</h2>\n",
                           navigation->str, chapters->str);
    if (!append_glossary(output, document, error))
        return nullptr;
    g_string_append_printf(output, "</section>\n%s", chart_library->str);
    static const char *const scripts[] = {"report/tooltip.js", "report/tables.js",
                                          "report/picker.js", "report/overlays.js",
                                          "report/charts.js"};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        if (!embed_data_file(output, "script", scripts[i], error))
            return nullptr;
    }
    return g_string_append(g_steal_pointer(&output), "</body>\n</html>\n");
}
