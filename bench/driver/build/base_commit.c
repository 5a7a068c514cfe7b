#include "driver/build/base_commit.h"

#include "driver/build/adapter.h"
#include "driver/build/module_compiler.h"
#include "util/compiler.h"
#include "util/intern.h"
#include "util/paths.h"

struct base_build {
    const struct checkout *checkout;
    struct gate_metadata *metadata;
    GPtrArray *shared_paths; /* Resolved paths of the --shared values and of the adapters. */
    GHashTable *system_directories_by_subject; /* Caches list_system_directories(). */
    bool reads_non_adapter_file; /* The base read a committed file other than an adapter. */
};

static bool is_in_any_directory(const char *path, const GPtrArray *directories)
{
    for (size_t i = 0; i < directories->len; i++) {
        if (get_relative_path(path, directories->pdata[i]))
            return true;
    }
    return false;
}

static void add_resolved_directory(GPtrArray *directories, const char *parent,
                                   const char *relative_path)
{
    g_autofree char *path = g_build_filename(parent, relative_path, nullptr);
    g_ptr_array_add(directories, resolve_path(path));
}

/*
 * Returns a new array of the header and library directories of growbench, the system and the
 * compiler. It excludes /usr/local, where the user may have installed the code under test.
 */
static GPtrArray *list_system_directories(const struct subject *subject,
                                          const struct checkout *checkout)
{
    static const char *const system_names[] = {"include", "lib", "lib64", "lib32"};
    static const char *const toolchain_names[] = {"include/c++", "lib", "lib64", "lib32"};
    GPtrArray *directories = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *adapter_include_directory = get_adapter_include_directory();
    g_autofree char *include_directory = get_include_directory();
    add_resolved_directory(directories, adapter_include_directory, ".");
    add_resolved_directory(directories, adapter_include_directory, "../protocol");
    add_resolved_directory(directories, include_directory, "grow");
    for (size_t i = 0; i < G_N_ELEMENTS(system_names); i++) {
        add_resolved_directory(directories, "/", system_names[i]);
        add_resolved_directory(directories, "/usr", system_names[i]);
    }
    g_autofree char *toolchain_prefix = adapter_query_toolchain_prefix(subject);
    if (toolchain_prefix && !get_relative_path(checkout->work_tree, toolchain_prefix)) {
        for (size_t i = 0; i < G_N_ELEMENTS(toolchain_names); i++)
            add_resolved_directory(directories, toolchain_prefix, toolchain_names[i]);
    }
    return directories;
}

static const GPtrArray *ensure_system_directories(struct base_build *build,
                                                  const struct subject *subject)
{
    GPtrArray *directories = g_hash_table_lookup(build->system_directories_by_subject, subject);
    if (!directories) {
        directories = list_system_directories(subject, build->checkout);
        g_hash_table_insert(build->system_directories_by_subject, (void *)subject, directories);
    }
    return directories;
}

/*
 * Fails if one of `input_paths` is outside `build->checkout`, `build->shared_paths` and the system
 * directories, or if none is inside `build->checkout`. Adds the shared files among `input_paths` to
 * `build->metadata`, and updates `build->reads_non_adapter_file`.
 */
static bool check_base_input_paths(struct base_build *build, const struct subject *subject,
                                   const GPtrArray *input_paths, GError **error)
{
    const struct checkout *checkout = build->checkout;
    const GPtrArray *system_directories = ensure_system_directories(build, subject);
    g_autofree char *base_adapter_path = checkout_map_path(checkout, subject->adapter_path);
    bool reads_commit = false;
    for (size_t i = 0; i < input_paths->len; i++) {
        g_autofree char *path = resolve_path(input_paths->pdata[i]);
        if (get_relative_path(path, checkout->root)) {
            reads_commit = true;
            build->reads_non_adapter_file |= g_strcmp0(path, base_adapter_path) != 0;
        } else if (is_in_any_directory(path, build->shared_paths)) {
            const char *relative_path = get_relative_path(path, checkout->work_tree);
            g_autofree char *display_path =
                abbreviate_home_directory(relative_path ? relative_path : path);
            string_set_add_member(build->metadata->shared_paths, display_path);
        } else if (!is_in_any_directory(path, system_directories)) {
            return FAIL(error, EXIT_USAGE,
                        "the base would read %s, which is not from %s, so a change to that file "
                        "would not be detected. If it is under test, refer to it by a relative "
                        "path, by -I in $CFLAGS or as a source in $LDLIBS. Otherwise pass the file "
                        "or its directory to --shared",
                        path, checkout->ref);
        }
    }
    if (!reads_commit)
        return FAIL(error, EXIT_USAGE,
                    "%s has none of the files that the adapter is compiled from, so there is "
                    "nothing to compare with; commit the container first",
                    checkout->ref);
    return true;
}

/* Allows the base to read `path` from the work tree if the base commit lacks `path`. */
static bool add_shared_path(struct base_build *build, const char *path, GError **error)
{
    g_ptr_array_add(build->shared_paths, resolve_path(path));
    return checkout_link_path(build->checkout, path, error);
}

/*
 * Compiles the adapter of `bench_case` at the base commit. Returns the value for
 * `bench_case->base_module`, or NULL with `error` set.
 */
static const char *compile_base_module(struct base_build *build,
                                       const struct bench_case *bench_case, GError **error)
{
    const struct subject *subject = bench_case->subject;
    const size_t elem_size = bench_case->key.elem_size;
    if (!add_shared_path(build, subject->adapter_path, error))
        return nullptr;
    g_autoptr(GPtrArray) input_paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GBytes) module =
        adapter_compile_base(subject, elem_size, build->checkout, input_paths, error);
    if (!module && bench_case->is_optional && error_get_exit_status(*error) == EXIT_USAGE) {
        g_clear_error(error);
        return MODULE_NOT_COMPILED;
    }
    if (!module || !check_base_input_paths(build, subject, input_paths, error))
        return nullptr;

    /* The gate detects identical code by equal `module` and `base_module` paths. */
    GBytes *head_module = module_cache_find_contents(subject->name, elem_size);
    if (head_module && g_bytes_equal(module, head_module))
        return bench_case->module;
    g_autofree char *path = compiler_store_shared_library(module, error);
    return path ? intern_string(path) : nullptr;
}

/* Sets `base_module` in each case of `list`. Compiles one module per subject and element size. */
static bool set_base_modules(struct base_build *build, struct case_list *list, GError **error)
{
    g_autoptr(GHashTable) modules_by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (size_t i = 0; i < list->cases->len; i++) {
        struct bench_case *bench_case = list->cases->pdata[i];
        g_autofree char *key =
            g_strdup_printf("%zu %s", bench_case->key.elem_size, bench_case->subject->name);
        const char *module = g_hash_table_lookup(modules_by_key, key);
        /*
         * If the compilation failed for an optional case, it is repeated for a required case in
         * order to set `error`.
         */
        const bool has_failed = g_strcmp0(module, MODULE_NOT_COMPILED) == 0;
        if (!module || (has_failed && !bench_case->is_optional))
            module = compile_base_module(build, bench_case, error);
        if (!module)
            return false;
        bench_case->base_module = module;
        g_hash_table_insert(modules_by_key, g_steal_pointer(&key), (void *)module);
    }
    return true;
}

bool base_commit_compile(struct case_list *list, const char *ref, char **shared_paths,
                         struct gate_metadata *metadata, GError **error)
{
    const struct bench_case *first_case = list->cases->pdata[0];
    g_autoptr(Checkout) checkout = checkout_new(first_case->subject->adapter_path, ref, error);
    if (!checkout)
        return false;
    g_autoptr(GPtrArray) resolved_shared_paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) system_directories =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_ptr_array_unref);
    struct base_build build = {.checkout = checkout,
                               .metadata = metadata,
                               .shared_paths = resolved_shared_paths,
                               .system_directories_by_subject = system_directories};
    for (char **path = shared_paths; path && *path; path++) {
        if (!g_file_test(*path, G_FILE_TEST_EXISTS))
            return FAIL(error, EXIT_USAGE, "--shared: '%s' does not exist", *path);
        if (!add_shared_path(&build, *path, error))
            return false;
    }
    if (!set_base_modules(&build, list, error))
        return false;
    metadata->is_base_compiled = true;
    metadata->base_commit = intern_string(checkout->commit);
    metadata->base_reads_only_adapter = !build.reads_non_adapter_file;
    return true;
}
