/* Renders summary.md, which is meant for a pull request. */
#include "report/markup.h"
#include "report/output/numbered_findings.h"
#include "report/output/output.h"

static void append_markdown_table(GString *output, const struct table *table)
{
    const size_t column_count = table->columns->len;
    g_assert(column_count > 0);
    for (size_t i = 0; i < column_count; i++) {
        g_string_append(output, "| ");
        append_escaped_markdown(output, table_get_column(table, i)->name);
        g_string_append(output, i + 1 < column_count ? " " : " |\n");
    }
    for (size_t i = 0; i < column_count; i++)
        g_string_append_printf(output, "|---%s%s",
                               table_get_column(table, i)->is_numeric ? ":" : "",
                               i + 1 < column_count ? "" : "|\n");
    for (size_t i = 0; i < table->cells->len; i++) {
        g_string_append(output, "| ");
        append_escaped_markdown(output, table_get_cell(table, 0, i)->text);
        g_string_append(output, (i + 1) % column_count ? " " : " |\n");
    }
    g_string_append_c(output, '\n');
}

/* Appends `prefix`, `text` and `suffix` to `output`. Escapes only `text`. */
static void append_enclosed_text(GString *output, const char *prefix, const char *text,
                                 const char *suffix)
{
    g_string_append(output, prefix);
    append_escaped_markdown(output, text);
    g_string_append(output, suffix);
}

static void append_markdown_sections(GString *output, const struct document *document,
                                     bool precede_findings)
{
    for (size_t i = 0; i < document->sections->len; i++) {
        const struct section *section = &g_array_index(document->sections, struct section, i);
        if (section->visibility == VISIBLE_IN_HTML ||
            section->precedes_findings != precede_findings)
            continue;
        append_enclosed_text(output, "## ", section->title, "\n\n");
        if (section->note)
            append_enclosed_text(output, "", section->note, "\n\n");
        if (section->table)
            append_markdown_table(output, section->table);
        else
            append_markdown_code(output, section->commands);
    }
}

GString *document_render_markdown(const struct document *document)
{
    GString *output = g_string_new(nullptr);
    append_enclosed_text(output, "# ", document->title, "\n\n");
    if (document->headline->len)
        append_enclosed_text(output, "**", document->headline->str, "**\n\n");
    g_auto(GStrv) paragraphs = g_strsplit(document->description->str, "\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++)
        append_enclosed_text(output, "", *paragraph, **paragraph ? "\n\n" : "");
    append_markdown_numbered_findings(output, document->numbered_findings);
    append_markdown_sections(output, document, true);
    for (size_t i = 0; i < document->findings->len; i++) {
        const struct finding *finding = &g_array_index(document->findings, struct finding, i);
        append_enclosed_text(output, "- **", finding->topic, ".** ");
        append_enclosed_text(output, "", finding->text,
                             i + 1 < document->findings->len ? "\n" : "\n\n");
    }
    append_markdown_sections(output, document, false);
    for (size_t i = 0; i < document->charts->len; i++) {
        const struct chart *chart = document->charts->pdata[i];
        append_enclosed_text(output, i ? "- [" : "## Charts\n\n![", chart->description, "]");
        g_string_append_printf(output, "(charts/%s.svg)\n%s", chart->name, i ? "" : "\n");
    }
    return output;
}
