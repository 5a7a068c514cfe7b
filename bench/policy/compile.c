#include "policy/compile.h"

#include "policy/codegen.h"
#include "util/compiler.h"
#include "util/paths.h"

/*
 * Compiles `source`, preceded by the file `include_path` if not NULL, and returns the path of the
 * shared library. On a compile error, returns NULL, sets `*diagnostics` and leaves `error` unset.
 */
static char *compile_shared_library(const char *source, const char *include_path,
                                    char **diagnostics, GError **error)
{
    g_autofree char *include_directory = get_include_directory();
    g_autofree char *libgrow_directory = g_build_filename(include_directory, "grow", nullptr);
    g_auto(GStrv) compiler = compiler_get_arguments("CC", "cc", error);
    if (!compiler)
        return nullptr;

    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_addv(command, (const char **)compiler);
    /*
     * The sanitizer flags make a division by zero trap on every CPU, and stop the optimizer from
     * removing it. -Bsymbolic stops the symbols of an edited copy of a built-in policy from
     * resolving to the original.
     */
    g_strv_builder_add_many(
        command, "-O2", "-falign-functions=64", "-fPIC", "-shared", "-fwrapv",
        "-fsanitize=integer-divide-by-zero", "-fsanitize-undefined-trap-on-error",
        "-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types",
        "-Wl,-Bsymbolic", "-I", include_directory, "-iquote", libgrow_directory, COMPILER_SOURCE,
        "-lm", nullptr);
    if (include_path)
        g_strv_builder_add_many(command, "-include", include_path, nullptr);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autoptr(GBytes) library = nullptr;
    g_autofree char *output = compiler_run(argv, "policy.c", source, &library, diagnostics, error);
    return output ? compiler_store_shared_library(library, error) : nullptr;
}

char *policy_compile_expression(const struct policy_expression *expression, GError **error)
{
    g_autofree char *source = expression_generate_source(expression);
    g_autofree char *diagnostics = nullptr;
    char *library_path = compile_shared_library(source, nullptr, &diagnostics, error);
    if (library_path || *error)
        return library_path;
    g_autofree char *message = expression_format_compile_error(expression, diagnostics);
    return FAIL_NULL(error, EXIT_USAGE, "%s", message);
}

/*
 * Returns the name of the only struct grow_policy that `source` defines. The symbol table cannot
 * supply the name, because the definition may be static.
 */
static char *find_policy_symbol(const char *source, GError **error)
{
    g_autoptr(GRegex) comment_regex =
        g_regex_new("/\\*.*?\\*/|//[^\\n]*", G_REGEX_DOTALL | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GRegex) definition_regex = g_regex_new(
        "\\bstruct\\s+grow_policy\\s+(?:const\\s+)?(\\w+)\\s*=", G_REGEX_RAW, 0, nullptr);
    g_autofree char *code = g_regex_replace_literal(comment_regex, source, -1, 0, " ", 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    if (!g_regex_match(definition_regex, code ? code : source, 0, &match))
        return FAIL_NULL(
            error, EXIT_USAGE,
            "the file defines no policy; expected const struct grow_policy NAME = {...}; for a "
            "container adapter, use --peer in run, verify or check, or peer:file: in compare");
    g_autofree char *symbol = g_match_info_fetch(match, 1);
    if (g_match_info_next(match, nullptr))
        return FAIL_NULL(
            error, EXIT_USAGE,
            "the file defines more than one struct grow_policy; use one file for each");
    return g_steal_pointer(&symbol);
}

char *policy_compile_file(const char *path, GError **error)
{
    g_autofree char *contents = nullptr;
    g_autoptr(GError) read_error = nullptr;
    if (!g_file_get_contents(path, &contents, nullptr, &read_error))
        return FAIL_NULL(error, EXIT_USAGE, "%s", read_error->message);
    g_autofree char *symbol = find_policy_symbol(contents, error);
    if (!symbol)
        return nullptr;

    g_autofree char *source =
        g_strdup_printf("const struct grow_policy *const growbench_policy = &%s;\n", symbol);
    g_autofree char *absolute_path = g_canonicalize_filename(path, nullptr);
    g_autofree char *diagnostics = nullptr;
    char *library_path = compile_shared_library(source, absolute_path, &diagnostics, error);
    if (library_path || *error)
        return library_path;
    return FAIL_NULL(error, EXIT_USAGE, "the file does not compile:\n%s", g_strchomp(diagnostics));
}
