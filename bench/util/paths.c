#include "util/paths.h"

#include "build_config.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *get_executable_directory(void)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", nullptr);
    return g_path_get_dirname(executable ? executable : "");
}

bool is_running_from_build_directory(void)
{
    g_autofree char *directory = get_executable_directory();
    g_autofree char *suites_directory = g_build_filename(directory, "data", "suites", nullptr);
    return g_file_test(suites_directory, G_FILE_TEST_IS_DIR);
}

/*
 * Returns `build_path` if is_running_from_build_directory(), and `installed_path` otherwise,
 * resolved against the executable's directory.
 */
static char *resolve_resource_path(const char *build_path, const char *installed_path)
{
    g_autofree char *directory = get_executable_directory();
    const char *path = is_running_from_build_directory() ? build_path : installed_path;
    return g_canonicalize_filename(path, directory);
}

char *get_adapter_include_directory(void)
{
    return resolve_resource_path("adapter/subjects", INSTALLED_DATA "/adapter/subjects");
}

char *get_workers_directory(void)
{
    return resolve_resource_path(".", INSTALLED_WORKERS);
}

char *get_include_directory(void)
{
    return resolve_resource_path("include", INSTALLED_HEADERS);
}

char *get_data_path(const char *name)
{
    g_autofree char *data_directory = resolve_resource_path("data", INSTALLED_DATA);
    return g_build_filename(data_directory, name, nullptr);
}

/*
 * Returns whether a path can start at `position` in `text`: after a delimiter, or after a flag such
 * as -I.
 */
static bool is_path_start(const char *text, const char *position)
{
    static const char delimiters[] = " \t\n\"'`=:,;(<[";
    static const char gcc_quote[] = "\u2018";
    const char *token = position;
    while (token > text && !strchr(delimiters, token[-1]))
        token--;
    if (g_str_has_prefix(token, gcc_quote))
        token += strlen(gcc_quote);
    if (*token == '-')
        token += strspn(token, "-" G_CSET_a_2_z G_CSET_A_2_Z);
    return token == position;
}

size_t match_home_directory(const char *text, const char *position)
{
    if (*position != '/')
        return 0;
    g_autofree char *home_prefix = g_build_filename(g_get_home_dir(), "/", nullptr);
    if (!g_str_has_prefix(position, home_prefix) || !is_path_start(text, position))
        return 0;
    return strlen(home_prefix) - 1;
}

char *abbreviate_home_directory(const char *text)
{
    g_autoptr(GString) abbreviated = g_string_new(nullptr);
    for (const char *position = text; *position;) {
        const size_t home_length = match_home_directory(text, position);
        g_string_append_c(abbreviated, home_length ? '~' : *position);
        position += MAX(home_length, 1);
    }
    return g_utf8_make_valid(abbreviated->str, -1);
}

char *find_existing_ancestor(const char *path)
{
    char *ancestor = g_canonicalize_filename(path, nullptr);
    while (!g_file_test(ancestor, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK)) {
        char *parent = g_path_get_dirname(ancestor);
        g_free(ancestor);
        ancestor = parent;
    }
    return ancestor;
}

bool is_writable_directory(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) && access(path, W_OK | X_OK) == 0;
}

char *resolve_path(const char *path)
{
    char *real_path = realpath(path, nullptr);
    return real_path ? real_path : g_canonicalize_filename(path, nullptr);
}

const char *get_relative_path(const char *path, const char *directory)
{
    if (!g_str_has_prefix(path, directory))
        return nullptr;
    const char *suffix = path + strlen(directory);
    if (*suffix == '/')
        return suffix + 1;
    return !*suffix || g_str_has_suffix(directory, "/") ? suffix : nullptr;
}

static int remove_directory_entry(const char *path, const struct stat *, int, struct FTW *)
{
    (void)remove(path);
    return 0;
}

void remove_directory_recursively(const char *directory)
{
    constexpr int MAX_OPEN_DIRECTORIES = 8;
    nftw(directory, remove_directory_entry, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **list_data_files(const char *subdirectory, const char *suffix)
{
    g_autofree char *path = get_data_path(subdirectory);
    g_autoptr(GDir) directory = g_dir_open(path, 0, nullptr);
    if (!directory)
        return g_new0(char *, 1);

    GPtrArray *names = g_ptr_array_new();
    for (const char *name = g_dir_read_name(directory); name; name = g_dir_read_name(directory)) {
        if (g_str_has_suffix(name, suffix))
            g_ptr_array_add(names, g_strndup(name, strlen(name) - strlen(suffix)));
    }
    g_ptr_array_sort(names, compare_strings);
    g_ptr_array_add(names, nullptr);
    return (char **)g_ptr_array_free(names, false);
}
