#ifndef REPORT_OUTPUT_GLOSSARY_H
#define REPORT_OUTPUT_GLOSSARY_H

#include "report/document.h"

/*
 * Appends to `output` a <dl> element that defines each term of data/report/terms.ini that
 * `document` uses.
 */
bool append_glossary(GString *output, const struct document *document, GError **error);

#endif
