#include "profiler/symbolize/demangle.h"

#define HAVE_DECL_BASENAME 1 /* Prevents libiberty from redeclaring basename. */
#include <glib.h>
#include <libiberty/demangle.h>
#include <string.h>

char *demangle_symbol(const char *symbol)
{
    g_autofree char *unversioned_symbol = g_strndup(symbol, strcspn(symbol, "@"));
    g_autofree char *name = rust_demangle(unversioned_symbol, DMGL_NO_OPTS);
    if (!name)
        name = cplus_demangle_v3(unversioned_symbol, DMGL_NO_OPTS);
    return g_utf8_make_valid(name ? name : unversioned_symbol, -1);
}

bool is_rust_symbol(const char *symbol)
{
    g_autofree char *name = rust_demangle(symbol, DMGL_NO_OPTS);
    return name != nullptr;
}

char *strip_type_arguments(const char *function_name)
{
    GString *output = g_string_new(nullptr);
    size_t depth = 0;
    for (const char *cursor = function_name; *cursor; cursor++) {
        if (depth) {
            if (*cursor == '<')
                depth++;
            else if (*cursor == '>' && cursor[-1] != '-') /* "->" is not a closing bracket. */
                depth--;
            continue;
        }
        const bool follows_colons = g_str_has_suffix(output->str, "::");
        const bool follows_name = output->len &&
                                  (g_ascii_isalnum(cursor[-1]) || cursor[-1] == '_') &&
                                  !g_str_has_suffix(output->str, "operator");
        if (*cursor != '<' || !(follows_name || follows_colons)) {
            g_string_append_c(output, *cursor);
            continue;
        }
        depth = 1;
        if (follows_colons) /* Rust writes generic arguments as name::<T>. */
            g_string_truncate(output, output->len - strlen("::"));
    }
    return g_string_free(output, false);
}

bool is_standard_library_function(const char *function_name)
{
    static const char *const prefixes[] = {
        "std::", "__gnu_cxx::", "operator new", "alloc::", "core::", "__rust", "__rdl_"};
    /* A Rust trait method starts with its type, as in <&dyn core::fmt::Write>::write_str. */
    const char *name = function_name + strspn(function_name, "<&");
    if (g_str_has_prefix(name, "dyn ") || g_str_has_prefix(name, "mut "))
        name += strlen("dyn ");
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    }
    return false;
}
