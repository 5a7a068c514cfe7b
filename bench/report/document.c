#include "report/document.h"

#include "report/chart/postprocess.h"

#include <string.h>

static void clear_finding(void *finding)
{
    g_free(((struct finding *)finding)->text);
}

static void clear_numbered_finding(void *element)
{
    struct numbered_finding *finding = element;
    g_free(finding->location);
    g_free(finding->share);
    g_free(finding->problem);
    g_free(finding->fix);
    g_free(finding->saving);
    g_free(finding->note);
}

static void clear_section(void *element)
{
    struct section *section = element;
    g_free(section->title);
    g_free(section->commands);
    table_free(section->table);
}

static void clear_test_result(void *element)
{
    struct test_result *test = element;
    g_free(test->name);
    g_free(test->detail);
    g_free(test->command);
}

struct document *document_new(const char *title)
{
    struct document *document = g_new(struct document, 1);
    *document = (struct document){
        .title = g_strdup(title),
        .description = g_string_new(nullptr),
        .headline = g_string_new(nullptr),
        .chapters = g_array_new(false, false, sizeof(struct chapter)),
        .findings = g_array_new(false, false, sizeof(struct finding)),
        .numbered_findings = g_array_new(false, false, sizeof(struct numbered_finding)),
        .sections = g_array_new(false, false, sizeof(struct section)),
        .tests = g_array_new(false, false, sizeof(struct test_result)),
        .charts = g_ptr_array_new_with_free_func((GDestroyNotify)chart_free),
        .palette_indices = g_hash_table_new(nullptr, nullptr)};
    g_array_set_clear_func(document->findings, clear_finding);
    g_array_set_clear_func(document->numbered_findings, clear_numbered_finding);
    g_array_set_clear_func(document->tests, clear_test_result);
    g_array_set_clear_func(document->sections, clear_section);
    document_select_chapter(document, FIRST_CHAPTER_TITLE, nullptr);
    return document;
}

void document_free(struct document *document)
{
    g_free(document->title);
    g_string_free(document->description, true);
    g_string_free(document->headline, true);
    g_array_unref(document->chapters);
    g_array_unref(document->findings);
    g_array_unref(document->numbered_findings);
    g_array_unref(document->sections);
    g_ptr_array_unref(document->charts);
    g_hash_table_unref(document->palette_indices);
    table_free(document->data);
    g_array_unref(document->tests);
    g_free(document);
}

void document_select_chapter(struct document *document, const char *title, const char *intro)
{
    GArray *chapters = document->chapters;
    size_t index = 0;
    while (index < chapters->len &&
           strcmp(g_array_index(chapters, struct chapter, index).title, title) != 0)
        index++;
    if (index == chapters->len)
        g_array_append_vals(chapters, (&(struct chapter){title, intro}), 1);
    document->current_chapter_index = index;
}

void document_add_finding(struct document *document, const char *topic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct finding finding = {topic, g_strdup_vprintf(format, arguments),
                              document->current_chapter_index};
    va_end(arguments);
    g_array_append_val(document->findings, finding);
}

void document_add_warning(struct document *document, const char *topic, const char *text)
{
    struct finding finding = {topic, g_strdup(text), document->current_chapter_index, true};
    g_array_append_val(document->findings, finding);
}

void document_add_numbered_finding(struct document *document, struct numbered_finding finding)
{
    g_array_append_val(document->numbered_findings, finding);
}

static void append_document_section(struct document *document, const char *title,
                                    struct section section)
{
    if (section.table && !table_get_row_count(section.table)) {
        table_free(section.table);
        return;
    }
    section.title = g_strdup(title);
    section.chapter_index = document->current_chapter_index;
    g_array_append_val(document->sections, section);
}

void document_add_table(struct document *document, enum visibility visibility, const char *title,
                        const char *note, struct table *table)
{
    append_document_section(
        document, title, (struct section){.note = note, .table = table, .visibility = visibility});
}

void document_add_leading_table(struct document *document, enum visibility visibility,
                                const char *title, const char *note, struct table *table)
{
    append_document_section(
        document, title,
        (struct section){
            .note = note, .table = table, .visibility = visibility, .precedes_findings = true});
}

void document_add_commands(struct document *document, const char *title, GString *commands)
{
    if (commands->len)
        append_document_section(document, title,
                                (struct section){.commands = g_strdup(commands->str)});
    g_string_free(commands, true);
}

void document_add_chart(struct document *document, struct chart *chart)
{
    chart->chapter_index = document->current_chapter_index;
    chart_postprocess(chart, document->charts);
}
