/*
 * GKeyFile is unsuitable: it merges groups with equal names, and keeps only the last duplicate key.
 */
#include "driver/cases/suite_file.h"

#include "util/names.h"
#include "util/number.h"

#include <string.h>

enum suite_key {
    SUITE_KEY_SUMMARY,
    SUITE_KEY_BUDGET,
    SUITE_KEY_INCLUDE,
    SUITE_KEY_FOCUS,
    SUITE_KEY_BRIEF,
};
static const char *const suite_keys[] = {"summary", "budget", "include", "focus", "brief", nullptr};

/* The keys of a case group are the axes, followed by these Boolean keys. */
enum group_key {
    GROUP_KEY_COUNTERS_ONLY = AXIS_COUNT,
    GROUP_KEY_UNTIMED,
    GROUP_KEY_OPTIONAL,
    GROUP_KEY_N_IN_BYTES,
};
static const char *const group_keys[] = {AXIS_NAMES, "counters-only", "untimed",
                                         "optional", "n-in-bytes",    nullptr};

struct suite_parser {
    struct suite_file *file;
    GHashTable *group_names; /* The set of group names parsed so far. */
    bool is_in_suite_group;
    unsigned parsed_key_mask; /* Bit i is set if key i has been parsed in the current group. */
};

/*
 * Returns a new array of the non-empty entries of `text`, split at any of `separators`. If
 * `expands_wildcard`, "*" expands to all built-in policies, so that a suite covers a new policy
 * without an edit.
 */
static char **split_value_list(const char *text, const char *separators, bool expands_wildcard)
{
    g_auto(GStrv) entries = g_strsplit_set(text, separators, -1);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (size_t i = 0; entries[i]; i++) {
        const char *entry = g_strstrip(entries[i]);
        if (expands_wildcard && strcmp(entry, "*") == 0) {
            for (size_t j = 0; grow_policy_at(j); j++)
                g_strv_builder_add(list, grow_policy_at(j)->name);
        } else if (*entry) {
            g_strv_builder_add(list, entry);
        }
    }
    return g_strv_builder_end(list);
}

static bool parse_boolean(const char *key, const char *text, bool *value, GError **error)
{
    static const char *const true_names[] = {"true", "yes", "on", "1", nullptr};
    static const char *const false_names[] = {"false", "no", "off", "0", nullptr};
    *value = name_find_index(text, true_names) >= 0;
    if (!*value && name_find_index(text, false_names) < 0)
        return FAIL(error, EXIT_USAGE, "%s is '%.40s'; write true or false", key, text);
    return true;
}

static bool set_suite_key(struct suite_file *file, enum suite_key key, const char *value,
                          GError **error)
{
    switch (key) {
    case SUITE_KEY_SUMMARY:
        file->summary = g_strdup(value);
        break;
    case SUITE_KEY_BUDGET:
        if (parse_double(value, false, &file->budget_seconds))
            return FAIL(error, EXIT_USAGE, "budget '%s' is not a number of seconds", value);
        break;
    case SUITE_KEY_INCLUDE:
        file->includes = split_value_list(value, ";,", false);
        break;
    case SUITE_KEY_FOCUS:
        file->focus = g_strdup(value);
        break;
    case SUITE_KEY_BRIEF:
        return parse_boolean(suite_keys[key], value, &file->is_brief, error);
    }
    return true;
}

static bool set_group_axis(struct case_group *group, enum axis axis, const char *value,
                           GError **error)
{
    group->axes.values[axis] = split_value_list(value, ";", axis == AXIS_POLICY);
    const bool may_be_empty = axis == AXIS_POLICY || axis == AXIS_CONTAINER;
    if (!group->axes.values[axis][0] && !may_be_empty)
        return FAIL(error, EXIT_USAGE, "%s has no value; omit the line to use the default",
                    group_keys[axis]);
    return true;
}

static bool set_group_flag(struct case_group *group, enum group_key key, const char *value,
                           GError **error)
{
    bool is_enabled;
    if (!parse_boolean(group_keys[key], value, &is_enabled, error))
        return false;
    if (!is_enabled)
        return true;
    switch (key) {
    case GROUP_KEY_COUNTERS_ONLY:
        group->last_layer = LAYER_COUNTERS;
        break;
    case GROUP_KEY_UNTIMED:
        group->last_layer = MIN(group->last_layer, LAYER_INSTRUCTIONS);
        break;
    case GROUP_KEY_OPTIONAL:
        group->is_optional = true;
        break;
    case GROUP_KEY_N_IN_BYTES:
        group->has_byte_sizes = true;
        break;
    }
    return true;
}

static bool parse_group_header(struct suite_parser *parser, const char *name, GError **error)
{
    parser->is_in_suite_group = g_ascii_strcasecmp(name, "suite") == 0;
    parser->parsed_key_mask = 0;
    if (!g_hash_table_add(parser->group_names,
                          g_strdup(parser->is_in_suite_group ? "suite" : name)))
        return FAIL(error, EXIT_USAGE, "duplicate group [%s]; group names must be unique", name);
    if (!parser->is_in_suite_group) {
        struct suite_group group = {.name = g_strdup(name), .cases = CASE_GROUP_INIT};
        group.cases.directory = parser->file->directory;
        g_array_append_val(parser->file->groups, group);
    }
    return true;
}

static bool parse_assignment(struct suite_parser *parser, const char *name, const char *value,
                             GError **error)
{
    const char *const *keys = parser->is_in_suite_group ? suite_keys : group_keys;
    const int key = name_require_index("key", name, keys, error);
    if (key < 0)
        return false;
    if (parser->parsed_key_mask & (1U << key))
        return FAIL(error, EXIT_USAGE,
                    "%s is given twice in this group; list its values on one line", keys[key]);
    parser->parsed_key_mask |= 1U << key;

    if (parser->is_in_suite_group)
        return set_suite_key(parser->file, (enum suite_key)key, value, error);
    GArray *groups = parser->file->groups;
    struct case_group *group = &g_array_index(groups, struct suite_group, groups->len - 1).cases;
    if (key < AXIS_COUNT)
        return set_group_axis(group, (enum axis)key, value, error);
    return set_group_flag(group, (enum group_key)key, value, error);
}

/* Parses one line of a suite file in place. `line` must have no leading or trailing whitespace. */
static bool parse_suite_line(struct suite_parser *parser, char *line, GError **error)
{
    if (!*line || *line == '#' || *line == ';')
        return true;
    if (*line == '[' && g_str_has_suffix(line, "]")) {
        line[strlen(line) - 1] = '\0';
        return parse_group_header(parser, g_strstrip(line + 1), error);
    }
    char *equals_sign = strchr(line, '=');
    if (!equals_sign || g_hash_table_size(parser->group_names) == 0)
        return FAIL(error, EXIT_USAGE,
                    "'%.60s' is not a [group], a key=value in a group, or a # comment", line);
    *equals_sign = '\0';
    return parse_assignment(parser, g_strstrip(line), g_strstrip(equals_sign + 1), error);
}

/*
 * Returns a new array of the lines of the file at `path`. Accepts a UTF-8 byte order mark and CR
 * line endings.
 */
static char **read_suite_lines(const char *path, GError **error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    g_autoptr(GError) read_error = nullptr;
    g_autofree char *text = nullptr;
    size_t length;
    if (!g_file_get_contents(path, &text, &length, &read_error))
        return FAIL_NULL(error, EXIT_USAGE, "suite %s: %s", path, read_error->message);
    if (strlen(text) < length)
        return FAIL_NULL(
            error, EXIT_USAGE,
            "suite %s contains a NUL byte, so it is UTF-16 or binary; save it as UTF-8", path);
    const size_t offset = g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    return g_strsplit(text + offset, strchr(text, '\n') ? "\n" : "\r", -1);
}

static void suite_group_clear(void *element)
{
    struct suite_group *group = element;
    g_free(group->name);
    axes_clear(&group->cases.axes);
}

struct suite_file *suite_file_read(const char *path, GError **error)
{
    g_auto(GStrv) lines = read_suite_lines(path, error);
    if (!lines)
        return nullptr;

    g_autofree char *absolute_path = g_canonicalize_filename(path, nullptr);
    g_autoptr(SuiteFile) file = g_new0(struct suite_file, 1);
    file->directory = g_path_get_dirname(absolute_path);
    file->groups = g_array_new(false, false, sizeof(struct suite_group));
    g_array_set_clear_func(file->groups, suite_group_clear);

    g_autoptr(GHashTable) group_names =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    struct suite_parser parser = {.file = file, .group_names = group_names};
    for (size_t i = 0; lines[i]; i++) {
        if (!parse_suite_line(&parser, g_strstrip(lines[i]), error)) {
            g_prefix_error(error, "suite %s:%zu: ", path, i + 1);
            return nullptr;
        }
    }
    return g_steal_pointer(&file);
}

void suite_file_free(struct suite_file *file)
{
    g_free(file->directory);
    g_free(file->summary);
    g_free(file->focus);
    g_strfreev(file->includes);
    g_array_unref(file->groups);
    g_free(file);
}
