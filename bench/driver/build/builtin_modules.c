#include "driver/build/builtin_modules.h"

#include "build_config.h"
#include "util/number.h"
#include "util/paths.h"
#include "util/subprocess.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

constexpr int BUILD_TIMEOUT_SECONDS = 3600;

/* Returns a new array of the entries of `targets` that one of `cases` loads. */
static GPtrArray *select_required_targets(const GPtrArray *cases, char **targets)
{
    g_autoptr(GHashTable) module_names =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (size_t i = 0; i < cases->len; i++) {
        const struct bench_case *bench_case = cases->pdata[i];
        const char *module =
            case_is_container(bench_case) ? bench_case->module : bench_case->layout_module;
        g_hash_table_add(module_names,
                         g_strdup_printf("growbench-%s.%zu", module, bench_case->key.elem_size));
    }
    GPtrArray *required_targets = g_ptr_array_new();
    for (; *targets; targets++) {
        if (g_hash_table_contains(module_names, *targets))
            g_ptr_array_add(required_targets, *targets);
    }
    return required_targets;
}

static bool are_targets_built(const GPtrArray *targets, const char *directory)
{
    for (size_t i = 0; i < targets->len; i++) {
        g_autofree char *path = g_strconcat(directory, "/", targets->pdata[i], ".so", nullptr);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return false;
    }
    return true;
}

static bool build_cmake_targets(const GPtrArray *targets, const char *directory, GError **error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, BUILD_CMAKE, "--build", directory, "--parallel",
                            format_integer(g_get_num_processors()).text, "--target", nullptr);
    for (size_t i = 0; i < targets->len; i++)
        g_strv_builder_add(command, targets->pdata[i]);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    (void)fprintf(stderr, "Compiling the timed loops for these element sizes, once.\n");
    const struct subprocess_options options = {.argv = (const char *const *)argv,
                                               .timeout_seconds = BUILD_TIMEOUT_SECONDS};
    g_autofree char *output = subprocess_run(&options, nullptr, error);
    if (!output)
        g_prefix_error(error,
                       "cannot build %s in %s; `cmake --build . --target modules` there "
                       "builds every element size: ",
                       (const char *)targets->pdata[0], directory);
    return output != nullptr;
}

bool builtin_modules_build_missing(const GPtrArray *cases, GError **error)
{
    g_autofree char *directory = get_workers_directory();
    g_autofree char *list_path = g_build_filename(directory, "on-demand-modules.txt", nullptr);
    g_autofree char *text = nullptr;
    if (!g_file_get_contents(list_path, &text, nullptr, nullptr))
        return true;
    g_auto(GStrv) targets = g_strsplit(text, "\n", -1);
    g_autoptr(GPtrArray) required_targets = select_required_targets(cases, targets);
    if (required_targets->len == 0)
        return true;

    /* The lock prevents concurrent builds, and the use of a module that is still being linked. */
    const int lock_fd = open(directory, O_RDONLY | O_CLOEXEC);
    flock(lock_fd, LOCK_EX);
    const bool ok = are_targets_built(required_targets, directory) ||
                    build_cmake_targets(required_targets, directory, error);
    close(lock_fd);
    return ok;
}
