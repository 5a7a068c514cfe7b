/* The content of a report, independent of its output format. */
#ifndef REPORT_DOCUMENT_H
#define REPORT_DOCUMENT_H

#include "report/chart/chart.h"
#include "report/table.h"

#define FIRST_CHAPTER_TITLE "The answer"

/*
 * A <section> element of the HTML page. Terminal output keeps the chapters' order, but omits
 * `title` and `introduction`.
 */
struct chapter {
    const char *title;
    const char *introduction; /* May be NULL. */
};

/* One paragraph with a short heading. */
struct finding {
    const char *topic;
    char *text;
    size_t chapter_index; /* An index into the document's chapters. */
    /* True for a caveat about the data, which CSV and JSON output print to stderr. */
    bool is_warning;
};

/*
 * A problem at a source location, and its fix. It is rendered as three lines, with `share` and
 * `saving` to the right of the first and the third. The strings are plain text.
 */
struct numbered_finding {
    char *location, *share;
    char *problem;
    char *fix, *saving;
    char *note; /* A fourth line; may be NULL. */
};

enum visibility {
    VISIBLE_IN_TERMINAL, /* In the terminal, summary.md and report.html. */
    VISIBLE_IN_SUMMARY,  /* In summary.md and report.html. */
    VISIBLE_IN_HTML,     /* In report.html only, collapsed. */
};

/* A table, or a list of shell commands. */
struct section {
    char *title;
    const char *note;    /* May be NULL. */
    struct table *table; /* NULL for a list of commands. */
    char *commands;      /* NULL for a table. */
    enum visibility visibility;
    size_t chapter_index;
    /*
     * True if the section is rendered before the findings, which refer to it. The terminal then
     * prints `note` too.
     */
    bool precedes_findings;
};

/* One <testcase> of junit.xml. */
struct test_result {
    const char *layer, *result;
    char *name, *detail, *command;
    enum { TEST_PASSED, TEST_SKIPPED, TEST_FAILED, TEST_ERROR } state;
};

struct document {
    char *title;
    /* A description of the measurements, with a newline after each paragraph. */
    GString *description;
    GString *headline;        /* The result in one or two lines; may be empty. */
    const char *introduction; /* An introduction that only report.html shows; may be NULL. */
    GArray *chapters, *findings, *sections;
    GArray *numbered_findings;    /* They precede the other content of the first chapter. */
    size_t current_chapter_index; /* The chapter to which content is added. */
    GPtrArray *charts;
    GHashTable *palette_indices; /* Maps an interned subject label to its index in the palette. */
    struct table *data;          /* The output of --format csv and --format json. */
    GArray *tests;               /* Of struct test_result; empty except for the gate. */
    bool prints_findings_first;  /* The terminal prints the findings before the tables. */
};

struct document *document_new(const char *title);
void document_free(struct document *document);

typedef struct document Document;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/*
 * Makes the chapter named `title` the current chapter of `document`, and appends the chapter if it
 * is new. `title` and `intro` are not copied.
 */
void document_select_chapter(struct document *document, const char *title, const char *intro);

/*
 * Both functions append a finding to the current chapter of `document`. `topic` is not copied, so
 * it must outlive `document`.
 */
void document_add_finding(struct document *document, const char *topic, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void document_add_warning(struct document *document, const char *topic, const char *text);

/* Appends `finding` to `document`, which takes ownership of its strings. */
void document_add_numbered_finding(struct document *document, struct numbered_finding finding);

/* These four functions take ownership of their last argument, and discard it if it is empty. */
void document_add_table(struct document *document, enum visibility visibility, const char *title,
                        const char *note, struct table *table);
void document_add_leading_table(struct document *document, enum visibility visibility,
                                const char *title, const char *note, struct table *table);
void document_add_commands(struct document *document, const char *title, GString *commands);
void document_add_chart(struct document *document, struct chart *chart);

#endif
