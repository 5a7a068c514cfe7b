/* Prints a document to stdout. */
#include "report/output/numbered_findings.h"
#include "report/output/output.h"
#include "report/text.h"
#include "util/escape.h"

#include <string.h>

static const char headline_topic[] = "In short";

static void print_finding(const struct document *document, const char *topic, const char *text)
{
    size_t topic_width = document->headline->len ? strlen(headline_topic) : 0;
    for (size_t i = 0; i < document->findings->len; i++)
        topic_width =
            MAX(topic_width, strlen(g_array_index(document->findings, struct finding, i).topic));
    g_autofree char *prefix = g_strdup_printf("%-*s  ", (int)topic_width, topic);
    print_paragraph(prefix, text);
}

static void print_findings(const struct document *document, size_t chapter)
{
    bool is_first = true;
    for (size_t i = 0; i < document->findings->len; i++) {
        const struct finding *finding = &g_array_index(document->findings, struct finding, i);
        if (finding->chapter_index != chapter)
            continue;
        if (is_first)
            printf("\n");
        is_first = false;
        print_finding(document, finding->topic, finding->text);
    }
}

static void print_sections(const struct document *document, size_t chapter, bool precede_findings)
{
    for (size_t i = 0; i < document->sections->len; i++) {
        const struct section *section = &g_array_index(document->sections, struct section, i);
        if (section->visibility != VISIBLE_IN_TERMINAL || section->chapter_index != chapter ||
            section->precedes_findings != precede_findings)
            continue;
        printf("\n");
        print_paragraph("", section->title);
        if (section->table) {
            table_print(section->table, FORMAT_TABLE);
        } else {
            g_autofree char *commands = escape_control_characters(section->commands, "\n");
            printf("%s", commands);
        }
        if (precede_findings && section->note)
            print_paragraph("", section->note);
    }
}

static void print_data_table(const struct document *document, enum output_format format)
{
    table_print(document->data, format);
    (void)fflush(stdout);
    for (size_t i = 0; i < document->findings->len; i++) {
        const struct finding *finding = &g_array_index(document->findings, struct finding, i);
        g_autofree char *prefix = g_strconcat(finding->topic, ": ", nullptr);
        if (finding->is_warning)
            print_paragraph_to_stream(stderr, prefix, finding->text);
    }
}

void document_print(const struct document *document, enum output_format format)
{
    if (format != FORMAT_TABLE) {
        print_data_table(document, format);
        return;
    }
    print_paragraph("", document->title);
    g_auto(GStrv) paragraphs = g_strsplit(document->description->str, "\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++)
        print_paragraph("", *paragraph);
    print_numbered_findings(document->numbered_findings);
    for (size_t chapter = 0; chapter < document->chapters->len; chapter++) {
        print_sections(document, chapter, true);
        if (document->prints_findings_first)
            print_findings(document, chapter);
        print_sections(document, chapter, false);
        if (!document->prints_findings_first)
            print_findings(document, chapter);
    }
    /* The headline is printed last, so that it stays on the screen. */
    if (document->headline->len) {
        printf("\n");
        print_finding(document, headline_topic, document->headline->str);
    }
}
