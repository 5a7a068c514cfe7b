#include "workload/call_site_metadata.h"

#include "util/names.h"

#include <math.h>
#include <string.h>

enum {
    KEY_RESIZE_METHOD,
    KEY_RESIZE_COUNT,
    KEY_PROGRAM_MS,
    KEY_HEAP_BYTES,
    KEY_SCALE,
    KEY_COPY_NS_PER_BYTE,
    KEY_INTERLEAVE_QUANTUM, /* The only optional key. */
    KEY_COUNT,
};

static const char *const key_names[KEY_COUNT] = {
    [KEY_RESIZE_METHOD] = "move",
    [KEY_RESIZE_COUNT] = "reallocs",
    [KEY_PROGRAM_MS] = "program_ms",
    [KEY_HEAP_BYTES] = "heap_bytes",
    [KEY_SCALE] = "scale",
    [KEY_COPY_NS_PER_BYTE] = "copy_ns_per_byte",
    [KEY_INTERLEAVE_QUANTUM] = "turn",
};

void call_site_metadata_write(GString *output, const struct call_site_metadata *metadata)
{
    g_string_append_printf(
        output,
        "# recorded: move=%s reallocs=%.0f program_ms=%.6g heap_bytes=%.0f scale=%.6g "
        "copy_ns_per_byte=%.3g turn=%.0f\n",
        metadata->resizes_by_copy ? "copy" : "realloc", metadata->resize_count,
        metadata->program_ms, metadata->heap_bytes, metadata->scale, metadata->copy_ns_per_byte,
        metadata->interleave_quantum);
}

/* Parses `values`, which is indexed by key, into `metadata`. An absent number is 0. */
static bool parse_metadata_values(const char *const values[KEY_COUNT],
                                  struct call_site_metadata *metadata, GError **error)
{
    double numbers[KEY_COUNT] = {};
    for (size_t key = 0; key < KEY_COUNT; key++) {
        if (key == KEY_RESIZE_METHOD || !values[key])
            continue;
        char *end;
        numbers[key] = g_ascii_strtod(values[key], &end);
        if (*end || end == values[key] || !isfinite(numbers[key]))
            return FAIL(error, EXIT_USAGE, "recorded: %s '%.40s' is not a finite number",
                        key_names[key], values[key]);
    }

    enum { METHOD_REALLOC, METHOD_COPY };
    static const char *const method_names[] = {"realloc", "copy", nullptr};
    const int method = name_require_index("move", values[KEY_RESIZE_METHOD], method_names, error);
    if (method < 0)
        return false;
    *metadata = (struct call_site_metadata){.program_ms = numbers[KEY_PROGRAM_MS],
                                            .heap_bytes = numbers[KEY_HEAP_BYTES],
                                            .resize_count = numbers[KEY_RESIZE_COUNT],
                                            .scale = numbers[KEY_SCALE],
                                            .copy_ns_per_byte = numbers[KEY_COPY_NS_PER_BYTE],
                                            .interleave_quantum = numbers[KEY_INTERLEAVE_QUANTUM],
                                            .resizes_by_copy = method == METHOD_COPY};
    return true;
}

/*
 * Splits `text` into a new string vector of triples: the text before a key=value pair, the key, the
 * value.
 */
static char **split_key_value_pairs(const char *text)
{
    return g_regex_split_simple("([\\w.-]{1,40}+)\\s*+=\\s*+((?:[^\\s,;|\"]|,\\d)++)", text,
                                G_REGEX_RAW, 0);
}

/* Returns whether the first word of `comment` is "recorded" or a misspelling of it. */
static bool has_recorded_prefix(const char *comment)
{
    g_autofree char *first_word = g_strndup(comment, strcspn(comment, " \t:"));
    return g_ascii_tolower(*first_word) == 'r' &&
           name_compare(first_word, "recorded") != NAME_UNRELATED;
}

bool call_site_metadata_read(const char *comment, struct call_site_metadata *metadata,
                             GError **error)
{
    comment += strspn(comment, " \t#");
    if (!has_recorded_prefix(comment))
        return true;

    g_auto(GStrv) tokens = split_key_value_pairs(comment);
    const size_t token_count = g_strv_length(tokens);
    const char *values[KEY_COUNT] = {}, *misspellings[KEY_COUNT] = {};
    size_t known_key_count = 0;
    for (size_t i = 1; i + 1 < token_count; i += 3) {
        for (size_t key = 0; key < KEY_COUNT; key++) {
            const enum name_match match = name_compare(tokens[i], key_names[key]);
            if (match == NAME_EQUIVALENT) {
                values[key] = tokens[i + 1];
                known_key_count++;
            } else if (match == NAME_SIMILAR) {
                misspellings[key] = tokens[i];
            }
        }
    }
    if (known_key_count < 2)
        return true;
    for (size_t key = 0; key < KEY_COUNT; key++) {
        if (values[key])
            continue;
        if (misspellings[key])
            return FAIL(error, EXIT_USAGE, "recorded: unknown key '%s'; did you mean %s?",
                        misspellings[key], key_names[key]);
        if (key != KEY_INTERLEAVE_QUANTUM)
            return FAIL(error, EXIT_USAGE, "recorded: %s= is missing", key_names[key]);
    }
    return parse_metadata_values(values, metadata, error);
}
