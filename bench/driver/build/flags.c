#include "driver/build/flags.h"

#include "util/compiler.h"

#include <string.h>

/*
 * If `arguments` starts with a flag that makes the compiler write an extra file, returns the number
 * of arguments that the flag occupies. Otherwise returns 0.
 */
static size_t count_extra_output_arguments(char **arguments)
{
    static const char *const flags_with_value[] = {"-MF", "-MT", "-MQ", "-MJ", nullptr};
    const char *flag = arguments[0];
    if (g_strv_contains(flags_with_value, flag))
        return arguments[1] ? 2 : 1;
    if (g_str_has_prefix(flag, "-M") || g_str_has_prefix(flag, "-Wp,-M") ||
        g_str_has_prefix(flag, "-save-temps"))
        return 1;
    return 0;
}

/* Returns the prefix of `argument` that is an option with a path as its value, or "". */
static const char *find_path_option(const char *argument)
{
    static const char *const options[] = {"-I",       "-L",         "-iquote",
                                          "-isystem", "-idirafter", "-include"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (g_str_has_prefix(argument, options[i]))
            return options[i];
    }
    return "";
}

static bool is_source_file_name(const char *path)
{
    return g_regex_match_simple("\\.(c|cc|cpp|cxx)$", path, G_REGEX_RAW, 0);
}

static void add_argument_with_resolved_path(GStrvBuilder *command, const char *argument,
                                            const struct checkout *base)
{
    const char *option = find_path_option(argument);
    const char *path = argument + strlen(option);
    if (!*path || *path == '-') {
        g_strv_builder_add(command, argument);
        return;
    }
    g_autofree char *base_path = base ? checkout_map_path(base, path) : nullptr;
    const bool is_in_base = base_path && g_file_test(base_path, G_FILE_TEST_EXISTS);
    if (!is_in_base && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_strv_builder_add(command, argument);
        return;
    }
    /*
     * Omit a source file that the base commit lacks. In that commit, the same code may be in
     * another file.
     */
    if (base_path && !is_in_base && !*option && is_source_file_name(path))
        return;

    g_autofree char *absolute_path =
        base_path ? g_steal_pointer(&base_path) : g_canonicalize_filename(path, nullptr);
    g_autofree char *new_argument = g_strconcat(option, absolute_path, nullptr);
    g_strv_builder_add(command, new_argument);
    if (strcmp(option, "-L") == 0) /* Workers load the module from another working directory. */
        g_strv_builder_add_many(command, "-Xlinker", "-rpath", "-Xlinker", absolute_path, nullptr);
}

bool add_user_flags(GStrvBuilder *command, const char *variable, const struct checkout *base,
                    GError **error)
{
    g_autofree char *base_variable = g_strconcat("BASE_", variable, nullptr);
    const bool uses_base_variable = base && g_getenv(base_variable);
    g_auto(GStrv) arguments =
        compiler_get_arguments(uses_base_variable ? base_variable : variable, "", error);
    if (!arguments)
        return false;
    for (size_t i = 0; arguments[i];) {
        const size_t omitted_count = count_extra_output_arguments(&arguments[i]);
        if (omitted_count == 0)
            add_argument_with_resolved_path(command, arguments[i], base);
        i += MAX(1, omitted_count);
    }
    return true;
}
