#include "workload/file_metadata.h"

#include "util/names.h"
#include "util/number.h"

#include <string.h>
#include <threads.h>

static const char elem_size_key[] = "elem_size";

/* All patterns are case-insensitive. */
enum metadata_pattern {
    PATTERN_DECLARATION,      /* A whole line of the form key=value or elem_size: value. */
    PATTERN_KEY_AND_NUMBER,   /* Captures an optional preceding word, a key and a number. */
    PATTERN_SYNONYM,          /* A key that means elem_size. */
    PATTERN_POSSIBLE_SYNONYM, /* A key that may mean elem_size. */
    PATTERN_NO_PROSE,         /* Only punctuation, the unit "bytes" and key=value pairs. */
    PATTERN_COUNT,
};

static const char *const patterns[PATTERN_COUNT] = {
    /* Allows trailing separators, because a spreadsheet pads the line with empty cells. */
    [PATTERN_DECLARATION] =
        "^\\s*+(elem_size\\s*:|[^=]{1,32}=)\\s*+(.*?)(?:\\s*bytes?)?[\\s,;|\"]*+$",
    [PATTERN_KEY_AND_NUMBER] =
        "\\b(?:([a-z]{1,32}) )?([a-z][\\w.-]{0,32})(?: \\(bytes\\)| in bytes)?"
        "[\\s\"=:,;|]{1,8}(\\d++(?:[.,]\\d++)*+)",
    [PATTERN_SYNONYM] = ELEM_SIZE_SYNONYMS,
    [PATTERN_POSSIBLE_SYNONYM] =
        "^(elem|e?sizeof|[ei]size|(el|elt|elm|slot|entry|value|type)[-_ ]?(size|bytes)|"
        "(elem|element|item)[-_ ]?(sz|width)|bytes[-_]per[-_](elem|element|item))$",
    [PATTERN_NO_PROSE] = "^(?:[^\\w]|bytes?\\b|[\\w.-]++=[^\\s,;]*+)*+$",
};

static GRegex *regexes[PATTERN_COUNT];

static void compile_metadata_regexes(void)
{
    for (size_t i = 0; i < PATTERN_COUNT; i++)
        regexes[i] = g_regex_new(patterns[i], G_REGEX_CASELESS | G_REGEX_RAW, 0, nullptr);
}

static bool match_metadata_regex(enum metadata_pattern pattern, const char *text,
                                 GMatchInfo **match)
{
    static once_flag compile_once = ONCE_FLAG_INIT;
    call_once(&compile_once, compile_metadata_regexes);
    return g_regex_match(regexes[pattern], text, 0, match);
}

bool file_metadata_set_elem_size(struct file_metadata *metadata, const char *text, GError **error)
{
    size_t elem_size;
    if (!parse_size_option(elem_size_key, text, &elem_size, error))
        return false;
    if (!elem_size || elem_size > PTRDIFF_MAX)
        return FAIL(error, EXIT_USAGE,
                    "elem_size=%zu is out of range; use at least 1 and at most PTRDIFF_MAX",
                    elem_size);
    if ((metadata->has_elem_size || metadata->is_final) && elem_size != metadata->elem_size)
        return FAIL(error, EXIT_USAGE,
                    "elem_size changes from %zu to %zu; declare it once, above the first row",
                    metadata->elem_size, elem_size);
    metadata->elem_size = elem_size;
    metadata->has_elem_size = true;
    return true;
}

static enum name_match compare_with_elem_size_key(const char *key)
{
    if (match_metadata_regex(PATTERN_SYNONYM, key, nullptr))
        return NAME_EQUIVALENT;
    const enum name_match match = name_compare(key, elem_size_key);
    if (match == NAME_UNRELATED && match_metadata_regex(PATTERN_POSSIBLE_SYNONYM, key, nullptr))
        return NAME_SIMILAR;
    return match;
}

static bool is_current_elem_size(const struct file_metadata *metadata, const char *number)
{
    size_t value;
    return parse_size(number, &value) == nullptr && value == metadata->elem_size;
}

/*
 * Processes `match`, a match of PATTERN_KEY_AND_NUMBER in `text`. A number in prose or after a
 * misspelled key is ambiguous. The ambiguity is an error only if the file declares no element size
 * and the number differs from `metadata->elem_size`.
 */
static bool read_elem_size_from_regex_match(struct file_metadata *metadata, const char *text,
                                            const GMatchInfo *match, GError **error)
{
    enum { GROUP_KEY = 2, GROUP_NUMBER = 3 };
    int start, end, key_start, key_end;
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_match_info_fetch_pos(match, GROUP_KEY, &key_start, &key_end);

    /* The key may be one word (elem_size) or may include the preceding word (element size). */
    g_autofree char *two_word_key = g_strndup(text + start, (size_t)(key_end - start));
    const char *one_word_key = two_word_key + (key_start - start);
    const enum name_match one_word_match = compare_with_elem_size_key(one_word_key);
    const enum name_match two_word_match = compare_with_elem_size_key(two_word_key);
    const enum name_match key_match = MAX(one_word_match, two_word_match);
    if (key_match == NAME_UNRELATED)
        return true;

    g_autofree char *number = g_match_info_fetch(match, GROUP_NUMBER);
    g_autofree char *prefix =
        g_strndup(text, (size_t)(one_word_match == key_match ? key_start : start));
    if (key_match == NAME_EQUIVALENT && match_metadata_regex(PATTERN_NO_PROSE, prefix, nullptr) &&
        match_metadata_regex(PATTERN_NO_PROSE, text + end, nullptr))
        return file_metadata_set_elem_size(metadata, number, error);

    if (!metadata->is_final || metadata->has_elem_size || is_current_elem_size(metadata, number))
        return true;
    return FAIL(error, EXIT_USAGE,
                "'%.*s' is ambiguous: it may be the element size; declare that above the first "
                "row, as in # elem_size=%.20s",
                MIN(end - start, 80), text + start, number);
}

/*
 * Returns whether `text` may declare an element size. This substring prefilter avoids the cost of
 * regex matching, because a trace may have a comment for each row.
 */
static bool may_contain_elem_size(const char *text)
{
    return strcasestr(text, "elem") || strcasestr(text, "item") || strcasestr(text, "size") ||
           strcasestr(text, "byte");
}

static bool has_call_site_conflict(const struct call_site_metadata *a,
                                   const struct call_site_metadata *b)
{
    return a->resizes_by_copy != b->resizes_by_copy ||
           a->interleave_quantum != b->interleave_quantum || a->scale != b->scale ||
           a->program_ms != b->program_ms;
}

static bool read_call_site_comment(struct file_metadata *metadata, const char *text, GError **error)
{
    const struct call_site_metadata old_call_site = metadata->call_site;
    if (!call_site_metadata_read(text, &metadata->call_site, error))
        return false;
    if (metadata->is_final && has_call_site_conflict(&metadata->call_site, &old_call_site))
        return FAIL(error, EXIT_USAGE,
                    "the recorded: comment must appear once, above the first row");
    return true;
}

bool file_metadata_read_comment(struct file_metadata *metadata, const char *text, GError **error)
{
    if (!read_call_site_comment(metadata, text, error))
        return false;
    if (!may_contain_elem_size(text))
        return true;

    g_autoptr(GMatchInfo) declaration = nullptr;
    if (match_metadata_regex(PATTERN_DECLARATION, text, &declaration)) {
        g_autofree char *key = g_match_info_fetch(declaration, 1);
        g_autofree char *value = g_match_info_fetch(declaration, 2);
        if (name_compare(key, elem_size_key) == NAME_EQUIVALENT && !strchr(value, '='))
            return file_metadata_set_elem_size(metadata, value, error);
    }
    g_autoptr(GMatchInfo) match = nullptr;
    match_metadata_regex(PATTERN_KEY_AND_NUMBER, text, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, nullptr)) {
        if (!read_elem_size_from_regex_match(metadata, text, match, error))
            return false;
    }
    return true;
}

struct preamble_reader {
    struct file_metadata metadata;
    int elem_size_column;
};

static bool read_preamble_comment(void *user_data, const char *text, GError **error)
{
    struct preamble_reader *reader = user_data;
    return file_metadata_read_comment(&reader->metadata, text, error);
}

static bool read_first_row_elem_size(void *user_data, struct csv_row *row, GError **error)
{
    struct preamble_reader *reader = user_data;
    row->should_stop = true;
    return file_metadata_read_cell(&reader->metadata, row->cells[reader->elem_size_column], error);
}

bool file_metadata_read_preamble(struct workload *workload, const struct csv_format *format,
                                 GError **error)
{
    struct csv_format preamble_format = *format;
    preamble_format.handle_row = read_first_row_elem_size;
    preamble_format.handle_comment = read_preamble_comment;
    preamble_format.classify_comment_or_row = nullptr;
    struct preamble_reader reader = {
        .metadata = {.elem_size = workload->elem_size},
        .elem_size_column = name_find_index(elem_size_key, format->columns),
    };
    if (!csv_read_rows(workload->input, &preamble_format, &reader, error))
        return false;
    workload->elem_size = reader.metadata.elem_size;
    workload->declares_elem_size = reader.metadata.has_elem_size;
    workload->call_site = reader.metadata.call_site;
    return true;
}

struct file_metadata file_metadata_get_final(const struct workload *workload)
{
    return (struct file_metadata){.elem_size = workload->elem_size,
                                  .has_elem_size = workload->declares_elem_size,
                                  .is_final = true,
                                  .call_site = workload->call_site};
}
