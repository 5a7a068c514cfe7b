#include "util/compiler.h"

#include "util/memory_file.h"
#include "util/paths.h"
#include "util/subprocess.h"

#include <string.h>

constexpr int COMPILE_TIMEOUT_SECONDS = 120;

char **compiler_get_arguments(const char *variable, const char *default_value, GError **error)
{
    const char *value = g_getenv(variable);
    g_autofree char *trimmed_value = g_strstrip(g_strdup(value ? value : ""));
    const char *command_line = *trimmed_value ? trimmed_value : default_value;
    if (!*command_line)
        return g_new0(char *, 1);

    g_autoptr(GError) parse_error = nullptr;
    char **arguments = nullptr;
    if (!g_shell_parse_argv(command_line, nullptr, &arguments, &parse_error))
        return FAIL_NULL(error, EXIT_USAGE, "$%s: %s", variable, parse_error->message);
    return arguments;
}

/*
 * Returns a copy of `command` with `source_path` substituted for COMPILER_SOURCE, followed by
 * -o `output_path` unless `output_path` is NULL.
 */
static char **build_compiler_argv(char **command, const char *source_path, const char *output_path)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **argument = command; *argument; argument++) {
        const bool is_placeholder = strcmp(*argument, COMPILER_SOURCE) == 0;
        g_strv_builder_add(builder, is_placeholder ? source_path : *argument);
    }
    if (output_path)
        g_strv_builder_add_many(builder, "-o", output_path, nullptr);
    return g_strv_builder_end(builder);
}

static bool read_shared_library(const char *path, GBytes **library, GError **error)
{
    char *contents;
    size_t length;
    if (!g_file_get_contents(path, &contents, &length, error))
        return false;
    *library = g_bytes_new_take(contents, length);
    return true;
}

/* Implements compiler_run, with the source file and the output file in `directory`. */
static char *compile_in_directory(const char *directory, char **command, const char *file_name,
                                  const char *source, GBytes **library, char **diagnostics,
                                  GError **error)
{
    g_autofree char *source_path = g_build_filename(directory, file_name, nullptr);
    g_autofree char *output_path = g_build_filename(directory, "compiled.so", nullptr);
    if (!g_file_set_contents_full(source_path, source, -1, G_FILE_SET_CONTENTS_NONE, 0600, error))
        return nullptr;

    g_auto(GStrv) argv = build_compiler_argv(command, source_path, library ? output_path : nullptr);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    const struct subprocess_options options = {.argv = (const char *const *)argv,
                                               .environment = environment,
                                               .timeout_seconds = COMPILE_TIMEOUT_SECONDS};
    g_autoptr(GError) run_error = nullptr;
    g_autofree char *output = subprocess_run(&options, diagnostics, &run_error);
    if (!output) {
        const bool has_diagnostics = *diagnostics && **diagnostics;
        if (!has_diagnostics || error_get_exit_status(run_error) == EXIT_INTERRUPTED)
            g_propagate_error(error, g_steal_pointer(&run_error));
        return nullptr;
    }
    if (library && !read_shared_library(output_path, library, error))
        return nullptr;
    return g_steal_pointer(&output);
}

char *compiler_run(char **command, const char *file_name, const char *source, GBytes **library,
                   char **diagnostics, GError **error)
{
    g_autofree char *directory = g_dir_make_tmp("growbench-XXXXXX", error);
    if (!directory)
        return nullptr;
    char *output =
        compile_in_directory(directory, command, file_name, source, library, diagnostics, error);
    remove_directory_recursively(directory);
    return output;
}

char *compiler_store_shared_library(GBytes *library, GError **error)
{
    const int fd =
        memory_file_new(g_bytes_get_data(library, nullptr), g_bytes_get_size(library), error);
    return fd < 0 ? nullptr : memory_file_get_path(fd);
}
