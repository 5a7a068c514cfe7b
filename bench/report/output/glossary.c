#include "report/output/glossary.h"

#include "report/markup.h"
#include "util/paths.h"

/* Appends `text`, which may be NULL, and a newline to `document_text`. */
static void append_text_line(GString *document_text, const char *text)
{
    g_string_append_c(g_string_append(document_text, text ? text : ""), '\n');
}

static void append_section_text(GString *document_text, const struct section *section)
{
    constexpr int MAX_SEARCHED_ROWS = 64;
    const struct table *table = section->table;
    append_text_line(document_text, section->title);
    append_text_line(document_text, section->note);
    for (size_t i = 0; table && i < table->columns->len; i++) {
        append_text_line(document_text, table_get_column(table, i)->name);
        for (size_t row = 0; row < MIN(MAX_SEARCHED_ROWS, table_get_row_count(table)); row++)
            append_text_line(document_text, table_get_cell(table, row, i)->text);
    }
}

/* Returns a new string with the text of `document` in which to search for terms. */
static GString *collect_document_text(const struct document *document)
{
    GString *document_text = g_string_new(document->title);
    append_text_line(document_text, document->description->str);
    append_text_line(document_text, document->headline->str);
    append_text_line(document_text, document->introduction);
    for (size_t i = 0; i < document->chapters->len; i++)
        append_text_line(document_text,
                         g_array_index(document->chapters, struct chapter, i).introduction);
    for (size_t i = 0; i < document->findings->len; i++)
        append_text_line(document_text, g_array_index(document->findings, struct finding, i).text);
    for (size_t i = 0; i < document->numbered_findings->len; i++) {
        const struct numbered_finding *finding =
            &g_array_index(document->numbered_findings, struct numbered_finding, i);
        append_text_line(document_text, finding->problem);
        append_text_line(document_text, finding->fix);
    }
    for (size_t i = 0; i < document->sections->len; i++)
        append_section_text(document_text, &g_array_index(document->sections, struct section, i));
    for (size_t i = 0; i < document->charts->len; i++) {
        const struct chart *chart = document->charts->pdata[i];
        const char *const texts[] = {chart->title, chart->description, chart->x_label,
                                     chart->y_label, chart->note->str};
        for (size_t j = 0; j < G_N_ELEMENTS(texts); j++)
            append_text_line(document_text, texts[j]);
    }
    return document_text;
}

bool append_glossary(GString *output, const struct document *document, GError **error)
{
    g_autofree char *path = get_data_path("report/terms.ini");
    g_autoptr(GKeyFile) terms = g_key_file_new();
    if (!g_key_file_load_from_file(terms, path, G_KEY_FILE_NONE, error))
        return false;
    g_autoptr(GString) text = collect_document_text(document);
    g_auto(GStrv) names = g_key_file_get_groups(terms, nullptr);
    g_string_append(output, "<dl>\n");
    for (char **name = names; *name; name++) {
        g_autofree char *custom_pattern = g_key_file_get_value(terms, *name, "pattern", nullptr);
        g_autofree char *definition = g_key_file_get_value(terms, *name, "meaning", nullptr);
        g_autofree char *pattern = g_strdup_printf("(?<![\\w-])(?:%s)s?(?![\\w-])",
                                                   custom_pattern ? custom_pattern : *name);
        if (!definition ||
            !g_regex_match_simple(pattern, text->str, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            continue;
        g_string_append(output, "<div");
        append_xml_attribute(output, "data-pattern", pattern);
        g_string_append_c(output, '>');
        append_xml_element(output, "dt", *name);
        append_xml_element(output, "dd", definition);
        g_string_append(output, "</div>\n");
    }
    g_string_append(output, "</dl>\n");
    return true;
}
