#include "driver/build/layout_module.h"

#include "driver/build/module_compiler.h"
#include "util/compiler.h"
#include "util/number.h"
#include "util/paths.h"

constexpr int PREBUILT_INLINE_CAPACITY = 2;
constexpr int MAX_TIMED_INLINE_BYTES = 1 << 20;

/*
 * Compiles the module of `user_data`, a struct layout. Ignores $CFLAGS, so that the module is
 * comparable with the prebuilt layouts. Does not link libgrow, which the worker provides.
 */
static GBytes *compile_inline_layout(const void *user_data, size_t elem_size, GError **error)
{
    const struct layout *layout = user_data;
    g_auto(GStrv) compiler = compiler_get_arguments("CC", "cc", error);
    if (!compiler)
        return nullptr;
    g_autofree char *libgrow_directory = get_include_directory();
    g_autofree char *subjects_directory = get_adapter_include_directory();
    g_autofree char *bench_directory = g_path_get_dirname(subjects_directory);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    module_command_add_compiler(command, compiler);
    g_strv_builder_add_many(command, "-fno-plt", "-I", libgrow_directory, "-I", bench_directory,
                            COMPILER_SOURCE, nullptr);
    g_auto(GStrv) argv = g_strv_builder_end(command);

    g_autofree char *source = g_strdup_printf(
        "#define ITEM_BYTES %zu\n#define INLINE_CAPACITY %zu\n"
        "#include <subjects/layouts/small.h>\n#include <subjects/instantiate_loops.h>\n",
        elem_size, layout->inline_capacity);
    g_autofree char *diagnostics = nullptr;
    GBytes *module = nullptr;
    g_free(compiler_run(argv, "module.c", source, &module, &diagnostics, error));
    if (module)
        return module;
    if (!*error)
        g_set_error(error, BENCH_ERROR, EXIT_USAGE, "%.2000s", diagnostics);
    g_prefix_error(error, "--layout %s: cannot compile its timed loops with $CC: ", layout->name);
    return nullptr;
}

const char *layout_ensure_module(const struct layout *layout, size_t elem_size, GError **error)
{
    if (!layout->is_inline || layout->inline_capacity == PREBUILT_INLINE_CAPACITY)
        return layout_get_module_name(layout);
    if (layout->inline_capacity * elem_size > MAX_TIMED_INLINE_BYTES)
        return FAIL_NULL(error, EXIT_USAGE,
                         "--layout %s with %zu-byte elements has over %s of inline storage, so it "
                         "can be counted but not timed",
                         layout->name, elem_size, format_bytes(MAX_TIMED_INLINE_BYTES).text);
    return module_cache_ensure_path(layout->name, elem_size, compile_inline_layout, layout, error);
}
