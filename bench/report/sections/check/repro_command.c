#include "report/sections/check/repro_command.h"

#include "util/shell.h"

#include <string.h>

/* Appends to `arguments` the --only and --layer options that select `check`. */
static void append_selection_options(GString *arguments, const struct check_result *check)
{
    g_autofree char *case_name = case_key_format(&check->result->key);
    g_string_append(arguments, arguments->len ? " --only" : "--only");
    shell_append_argument(arguments, case_name);
    /* The time threshold depends on whether the instruction counts are equal. */
    if (check->layer == LAYER_TIME && case_result_find_metric(check->result, METRIC_INSTRUCTIONS))
        g_string_append_printf(arguments, " --layer %s", layer_names[LAYER_INSTRUCTIONS]);
    if (check->layer != LAYER_COUNT)
        g_string_append_printf(arguments, " --layer %s", layer_names[check->layer]);
}

/*
 * Appends `text` to `command` as one double-quoted shell word, with each newline replaced by a
 * space.
 */
static void append_double_quoted_word(GString *command, const char *text)
{
    g_string_append_c(command, '"');
    for (const char *cursor = text; *cursor; cursor++) {
        if (*cursor == '!') /* Only single quotes disable bash's history expansion cleanly. */
            g_string_append(command, "\"'!'\"");
        else if (strchr("\"\\$`", *cursor))
            g_string_append_printf(command, "\\%c", *cursor);
        else
            g_string_append_c(command, *cursor == '\n' ? ' ' : *cursor);
    }
    g_string_append_c(command, '"');
}

static void escape_dollar_signs(GString *text)
{
    g_string_replace(text, "$", "$$", 0);
}

/* ARGS is expanded three times: by the user's shell, by make, and by the recipe's shell. */
static char *format_make_command(const struct gate_metadata *metadata,
                                 const struct check_result *check)
{
    g_autoptr(GString) base_assignment = g_string_new("BASE=");
    g_string_append(base_assignment, metadata->base_ref);
    escape_dollar_signs(base_assignment);

    g_autoptr(GString) arguments = g_string_new(metadata->make_arguments);
    append_selection_options(arguments, check);
    escape_dollar_signs(arguments);

    GString *command = g_string_new("make check");
    shell_append_argument(command, base_assignment->str);
    g_string_append(command, " ARGS=");
    append_double_quoted_word(command, arguments->str);
    return g_string_free(command, false);
}

char *format_repro_command(const struct run *run, const struct check_result *check)
{
    const struct gate_metadata *metadata = &run->metadata.gate;
    if (metadata->is_run_by_make && *metadata->base_ref)
        return format_make_command(metadata, check);

    g_autoptr(GString) command = g_string_new(metadata->rerun_command);
    append_selection_options(command, check);
    const struct subject_id subject = case_key_get_subject(&check->result->key);
    const char *build_flags = metadata_get_subject(&run->metadata, subject)->build_flags;
    if (build_flags && *build_flags)
        return g_strconcat(build_flags, " ", command->str, nullptr);
    return g_strdup(command->str);
}
