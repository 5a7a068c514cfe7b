/* Escapes text for HTML, SVG, XML and Markdown. */
#ifndef REPORT_MARKUP_H
#define REPORT_MARKUP_H

#include <glib.h>

/*
 * Appends `text` to `output`, escaped for use both as the content of an element and as the value of
 * an attribute.
 */
void append_escaped_xml(GString *output, const char *text);

/* Appends an element named `tag` with the content `text`, and a newline, to `output`. */
void append_xml_element(GString *output, const char *tag, const char *text);

/* Appends a space and the attribute `name`="`value`" to `output`. */
void append_xml_attribute(GString *output, const char *name, const char *value);

/* Appends `text` to `output`, escaped for use both in a paragraph and in a table cell. */
void append_escaped_markdown(GString *output, const char *text);

/*
 * Appends `text` to `output` as a code block whose fence is longer than any run of backticks in
 * `text`.
 */
void append_markdown_code(GString *output, const char *text);

#endif
