#include "driver/build/adapter.h"

#include "driver/build/flags.h"
#include "driver/build/module_compiler.h"
#include "util/compiler.h"
#include "util/paths.h"
#include "util/shell.h"
#include "util/subprocess.h"

#include <string.h>

constexpr int MAX_DIAGNOSTIC_LINE_COUNT = 24;
constexpr int COMPILER_QUERY_TIMEOUT_SECONDS = 60;

/* The start of the #error text for a required macro that an adapter lacks. */
static const char missing_macro_message[] = "the adapter does not define ";

static bool is_cxx_adapter(const struct subject *subject)
{
    return g_regex_match_simple("\\.(cc|cpp|cxx|c\\+\\+|C|hh|hpp|hxx)$", subject->adapter_path,
                                G_REGEX_RAW, 0);
}

static char **get_adapter_compiler_arguments(const struct subject *subject, GError **error)
{
    return is_cxx_adapter(subject) ? compiler_get_arguments("CXX", "c++", error)
                                   : compiler_get_arguments("CC", "cc", error);
}

/*
 * Returns a new argument vector that compiles the adapter of `subject` and ends with `last_flag`.
 * `base` is NULL for the work tree.
 */
static char **build_adapter_compiler_command(const struct subject *subject,
                                             const struct checkout *base, const char *last_flag,
                                             GError **error)
{
    const bool is_cxx = is_cxx_adapter(subject);
    g_auto(GStrv) compiler = get_adapter_compiler_arguments(subject, error);
    if (!compiler)
        return nullptr;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    module_command_add_compiler(command, compiler);
    g_strv_builder_add(command, is_cxx ? "-std=gnu++23" : "-Werror=implicit-function-declaration");
    if (!add_user_flags(command, "CPPFLAGS", base, error) ||
        !add_user_flags(command, "CFLAGS", base, error))
        return nullptr;
    if (is_cxx && !add_user_flags(command, "CXXFLAGS", base, error))
        return nullptr;

    /* Without symbols, a build ID or the checkout's path, equal code yields an identical module. */
    g_autofree char *include_directory = get_include_directory();
    g_strv_builder_add_many(command, "-Wno-error", "-s", "-Wl,--build-id=none", "-Wl,-z,defs", "-I",
                            include_directory, COMPILER_SOURCE, nullptr);
    if (base) {
        g_autofree char *prefix_map =
            g_strconcat("-ffile-prefix-map=", base->root, "=", base->work_tree, nullptr);
        g_strv_builder_add(command, prefix_map);
    }

    if (!add_user_flags(command, "LDFLAGS", base, error) ||
        !add_user_flags(command, "LDLIBS", base, error))
        return nullptr;
    g_strv_builder_add_many(command, "-lm", last_flag, nullptr);
    return g_strv_builder_end(command);
}

/*
 * Returns a new string with the translation unit that includes the adapter of `subject` and the
 * timed loops.
 */
static char *generate_module_source(const struct subject *subject, size_t elem_size,
                                    const struct checkout *base, GError **error)
{
    g_autofree char *adapter_path = base ? checkout_map_path(base, subject->adapter_path) : nullptr;
    if (!adapter_path)
        adapter_path = resolve_path(subject->adapter_path);
    g_autofree char *header_directory = get_adapter_include_directory();
    if (strpbrk(adapter_path, "\"\n\r") || strpbrk(header_directory, "\"\n\r"))
        return FAIL_NULL(
            error, EXIT_USAGE,
            "peer '%s': C cannot include a path with a quote or a line break; rename the path",
            subject->name);
    return g_strdup_printf("#define ITEM_BYTES %zu\n"
                           "#include \"%s/element_type.h\"\n"
                           "#include \"%s\"\n"
                           "#include \"%s/instantiate_loops.h\"\n",
                           elem_size, header_directory, adapter_path, header_directory);
}

/*
 * Returns a pointer to the line of `diagnostics` with the first compiler error, which skips the
 * include stack. Returns `diagnostics` itself for a link error, because the cause then precedes the
 * "error:" line.
 */
static const char *find_first_error_line(const char *diagnostics)
{
    const char *first_error = strstr(diagnostics, "error: ");
    if (!first_error || strstr(diagnostics, "ld returned") || strstr(diagnostics, "linker command"))
        return diagnostics;
    const char *newline = g_strrstr_len(diagnostics, first_error - diagnostics, "\n");
    return newline ? newline + 1 : diagnostics;
}

/*
 * Returns a new string with the missing-macro error in `diagnostics`, if there is one. Otherwise
 * the string has up to MAX_DIAGNOSTIC_LINE_COUNT lines from find_first_error_line(), followed by
 * `advice`.
 */
static char *summarize_diagnostics(const char *diagnostics, const char *advice)
{
    const char *missing_macro = strstr(diagnostics, missing_macro_message);
    if (missing_macro)
        return g_strndup(missing_macro, strcspn(missing_macro, "\"\n"));

    g_auto(GStrv) lines =
        g_strsplit(find_first_error_line(diagnostics), "\n", MAX_DIAGNOSTIC_LINE_COUNT + 1);
    if (g_strv_length(lines) > MAX_DIAGNOSTIC_LINE_COUNT)
        g_clear_pointer(&lines[MAX_DIAGNOSTIC_LINE_COUNT], g_free);
    g_autofree char *excerpt = g_strchomp(g_strjoinv("\n", lines));
    return g_strdup_printf("the adapter does not compile:\n%s\n%s", excerpt, advice);
}

static void set_compile_error(const struct subject *subject, const struct checkout *base,
                              const char *diagnostics, GError **error)
{
    if (!base) {
        g_autofree char *summary = summarize_diagnostics(
            diagnostics,
            "Flags such as -I go in $CFLAGS, and further sources or libraries in $LDLIBS.");
        g_set_error(error, BENCH_ERROR, EXIT_USAGE, "peer '%s': %s", subject->name, summary);
        return;
    }
    g_autofree char *summary = summarize_diagnostics(
        diagnostics,
        "The base has only committed files. If they were renamed since, set the base's flags in "
        "$BASE_CFLAGS or $BASE_LDLIBS. If the base needs a generated file that is not under test, "
        "pass --shared PATH.");
    g_autoptr(GString) message = g_string_new(summary);
    g_string_replace(message, base->root, base->ref, 0);
    g_set_error(error, BENCH_ERROR, EXIT_USAGE, "peer '%s', at %s: %s", subject->name, base->ref,
                message->str);
}

/*
 * Runs the compiler on the adapter of `subject`, and returns its standard output as a new string,
 * or NULL with `error` set. If `module` is not NULL, stores the linked module in `*module`, and the
 * output lists the linker's inputs. Otherwise only preprocesses, and the output is a make rule with
 * the included files.
 */
static char *run_adapter_compiler(const struct subject *subject, size_t elem_size,
                                  const struct checkout *base, GBytes **module, GError **error)
{
    g_autofree char *source = generate_module_source(subject, elem_size, base, error);
    if (!source)
        return nullptr;
    g_auto(GStrv) argv =
        build_adapter_compiler_command(subject, base, module ? "-Wl,--trace" : "-M", error);
    if (!argv)
        return nullptr;
    const char *file_name = is_cxx_adapter(subject) ? "module.cc" : "module.c";
    g_autofree char *diagnostics = nullptr;
    char *output = compiler_run(argv, file_name, source, module, &diagnostics, error);
    if (!output && !*error)
        set_compile_error(subject, base, diagnostics, error);
    return output;
}

static GBytes *compile_head_module(const void *subject, size_t elem_size, GError **error)
{
    GBytes *module = nullptr;
    g_free(run_adapter_compiler(subject, elem_size, nullptr, &module, error));
    return module;
}

const char *subject_ensure_module(const struct subject *subject, size_t elem_size, GError **error)
{
    if (!subject->adapter_path)
        return subject->module_name;
    return module_cache_ensure_path(subject->name, elem_size, compile_head_module, subject, error);
}

/*
 * Finds each match of `path_pattern` in `text`, deletes the matches of `strip_pattern` from it, and
 * appends the result to `paths` if it names a regular file.
 */
static void extract_file_paths(GPtrArray *paths, const char *text, const char *path_pattern,
                               const char *strip_pattern)
{
    g_autoptr(GRegex) path_regex =
        g_regex_new(path_pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, nullptr);
    g_autoptr(GRegex) strip_regex = g_regex_new(strip_pattern, G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    for (g_regex_match(path_regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
        g_autofree char *token = g_match_info_fetch(match, 0);
        g_autofree char *path = g_regex_replace_literal(strip_regex, token, -1, 0, "", 0, nullptr);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
}

GBytes *adapter_compile_base(const struct subject *subject, size_t elem_size,
                             const struct checkout *base, GPtrArray *input_paths, GError **error)
{
    g_autoptr(GBytes) module = nullptr;
    g_autofree char *linker_trace = run_adapter_compiler(subject, elem_size, base, &module, error);
    if (!linker_trace)
        return nullptr;
    g_autofree char *make_rule = run_adapter_compiler(subject, elem_size, base, nullptr, error);
    if (!make_rule)
        return nullptr;
    /* A make rule escapes a space or a # with a backslash, and doubles a $. */
    extract_file_paths(input_paths, make_rule, "(?:\\\\ |\\S)+", "\\\\(?=[ #])|\\$(?=\\$)");
    /* The linker may print an archive member as ARCHIVE.a(MEMBER). */
    extract_file_paths(input_paths, linker_trace, "^.+$", "(?<=\\.a)\\(.*\\)$");
    return g_steal_pointer(&module);
}

/*
 * Queries the compiler for its include directory. The path of the compiler executable does not
 * identify the prefix, because the executable may be a wrapper such as ccache.
 */
char *adapter_query_toolchain_prefix(const struct subject *subject)
{
    g_auto(GStrv) compiler = get_adapter_compiler_arguments(subject, nullptr);
    if (!compiler)
        return nullptr;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_addv(command, (const char **)compiler);
    g_strv_builder_add(command, "-print-file-name=include");
    g_auto(GStrv) argv = g_strv_builder_end(command);
    const struct subprocess_options options = {.argv = (const char *const *)argv,
                                               .timeout_seconds = COMPILER_QUERY_TIMEOUT_SECONDS};
    g_autofree char *output = subprocess_run(&options, nullptr, nullptr);
    if (!output || *output != '/')
        return nullptr;
    g_autofree char *include_directory = resolve_path(g_strchomp(output));
    const char *prefix_end = g_strrstr(include_directory, "/lib");
    return prefix_end ? g_strndup(include_directory, (size_t)(prefix_end - include_directory))
                      : nullptr;
}

char *adapter_format_build_variables(const struct subject *subject)
{
    g_autofree char *name_pattern =
        g_strdup_printf("^(BASE_)?(%s|CPPFLAGS|CFLAGS|LDFLAGS|LDLIBS)$",
                        is_cxx_adapter(subject) ? "CXX|CXXFLAGS" : "CC");
    g_auto(GStrv) names = g_listenv();
    GString *assignments = g_string_new(nullptr);
    for (char **name = names; *name; name++) {
        if (!g_regex_match_simple(name_pattern, *name, G_REGEX_RAW, 0))
            continue;
        g_string_append_printf(assignments, "%s%s=", assignments->len ? " " : "", *name);
        /* shell_append_argument() prepends a space, which an assignment must not contain. */
        const size_t space_offset = assignments->len;
        shell_append_argument(assignments, g_getenv(*name));
        g_string_erase(assignments, (gssize)space_offset, 1);
    }
    return g_string_free(assignments, false);
}
