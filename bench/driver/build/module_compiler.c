#include "driver/build/module_compiler.h"

#include "build_config.h"
#include "util/compiler.h"
#include "util/intern.h"

struct module_cache_entry {
    GBytes *contents;
    char *path;
    GError *error; /* Set if compiling or storing the module failed. */
};

void module_command_add_compiler(GStrvBuilder *command, char **compiler)
{
    g_auto(GStrv) flags = g_strsplit(BUILD_MODULE_FLAGS, " ", -1);
    g_strv_builder_addv(command, (const char **)compiler);
    g_strv_builder_addv(command, (const char **)flags);
    g_strv_builder_add(command, "-falign-jumps=64"); /* Clang ignores this flag with a warning. */
}

static struct module_cache_entry *ensure_cache_entry(const char *name, size_t elem_size)
{
    static GHashTable *entries_by_key;
    if (!entries_by_key)
        entries_by_key = g_hash_table_new(nullptr, nullptr);
    g_autofree char *key_text = g_strdup_printf("%zu %s", elem_size, name);
    const char *key = intern_string(key_text);
    if (!g_hash_table_contains(entries_by_key, key))
        g_hash_table_insert(entries_by_key, (void *)key, g_new0(struct module_cache_entry, 1));
    return g_hash_table_lookup(entries_by_key, key);
}

const char *module_cache_ensure_path(const char *name, size_t elem_size,
                                     module_compile_function *compile, const void *user_data,
                                     GError **error)
{
    struct module_cache_entry *entry = ensure_cache_entry(name, elem_size);
    if (!entry->path && !entry->error) {
        entry->contents = compile(user_data, elem_size, &entry->error);
        if (entry->contents)
            entry->path = compiler_store_shared_library(entry->contents, &entry->error);
    }
    if (entry->error)
        g_propagate_error(error, g_error_copy(entry->error));
    return entry->path;
}

GBytes *module_cache_find_contents(const char *name, size_t elem_size)
{
    return ensure_cache_entry(name, elem_size)->contents;
}
