/* Adds the files of a report to a run directory. */
#include "report/output/output.h"

/*
 * Adds the file `name` to `staging`, with `prolog`, then the result of staging_format_marker(),
 * then `body`.
 */
static bool stage_generated_file(struct staging *staging, const char *name, const char *prolog,
                                 const GString *body, GError **error)
{
    g_autofree char *marker = staging_format_marker(name);
    g_autoptr(GString) contents = g_string_new(prolog);
    g_string_append(contents, marker);
    g_string_append_len(contents, body->str, (gssize)body->len);
    return staging_add_file(staging, name, contents, error);
}

bool document_stage_files(const struct document *document, struct staging *staging, GError **error)
{
    static const char xml_prolog[] = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n";
    for (size_t i = 0; i < document->charts->len; i++) {
        const struct chart *chart = document->charts->pdata[i];
        g_autofree char *name = chart_get_path(chart);
        if (!stage_generated_file(staging, name, xml_prolog, chart->svg, error))
            return false;
    }
    g_autoptr(GString) html = document_render_html(document, error);
    if (!html || !stage_generated_file(staging, "report.html", "<!DOCTYPE html>\n", html, error))
        return false;
    g_autoptr(GString) markdown = document_render_markdown(document);
    if (!stage_generated_file(staging, "summary.md", "", markdown, error))
        return false;
    if (!document->tests->len)
        return true;
    g_autoptr(GString) junit = document_render_junit(document);
    return stage_generated_file(staging, "junit.xml", xml_prolog, junit, error);
}
