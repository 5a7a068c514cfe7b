#include "policy/spec.h"

#include "policy/compile.h"
#include "util/intern.h"
#include "util/names.h"
#include "util/paths.h"

#include <dlfcn.h>
#include <string.h>

struct spec_cache_entry {
    struct policy_spec spec;
    struct policy_guard guard;
};

/* Maps an interned canonical spec to its struct spec_cache_entry. */
static GHashTable *spec_cache;

/* Returns dlerror()'s message without the prefix `library_path`, which is a temporary file. */
static const char *get_load_error(const char *library_path)
{
    const char *message = dlerror();
    if (!message)
        return "the compiled policy cannot be loaded";
    if (g_str_has_prefix(message, library_path))
        return message + strlen(library_path) + strlen(": ");
    return message;
}

/* Loads the compiled policy at `library_path` into `entry`, and validates the policy. */
static bool load_policy_shared_library(struct spec_cache_entry *entry, const char *library_path,
                                       GError **error)
{
    struct policy_spec *spec = &entry->spec;
    const struct grow_policy *policy = policy_load_compiled(library_path, &spec->wide_functions);
    if (!policy)
        return FAIL(error, EXIT_USAGE, "%s", get_load_error(library_path));
    if (!policy->capacity || policy->move >= GROW_MOVE_COUNT)
        return FAIL(error, EXIT_USAGE,
                    "the policy needs a .capacity function and a valid .move value");
    spec->policy = guard_init(&entry->guard, policy, spec->text);

    const struct wide_policy *wide = spec->wide_functions;
    if (wide && wide->compute_max_size &&
        guard_compute_max_size(spec->policy, wide, sizeof(uint64_t)) < 1)
        return FAIL(error, EXIT_USAGE, "max must be at least 1");
    spec->is_compiled = true;
    spec->worker_argument = g_strdup(library_path);
    return true;
}

/* Sets `spec->text` and `spec->label`. A NULL `label` defaults to `canonical_text`. */
static void set_spec_text_and_label(struct policy_spec *spec, const char *canonical_text,
                                    const char *label)
{
    spec->text = intern_string(canonical_text);
    spec->label = intern_string(label ? label : canonical_text);
}

/*
 * Initializes `entry` from the C file `path`. If the spec is in `spec_cache`, sets only the `text`
 * and `label` fields.
 */
static bool open_file_policy(struct spec_cache_entry *entry, const char *path, GError **error)
{
    g_autofree char *display_path = abbreviate_home_directory(path);
    g_autofree char *canonical_text = g_strconcat("file:", display_path, nullptr);
    set_spec_text_and_label(&entry->spec, canonical_text, nullptr);
    if (g_hash_table_contains(spec_cache, entry->spec.text))
        return true;
    g_autofree char *library_path = policy_compile_file(path, error);
    return library_path && load_policy_shared_library(entry, library_path, error);
}

/*
 * Initializes `entry` from `text`, the spec after "expr:". If the spec is in `spec_cache`, sets
 * only the `text` and `label` fields.
 */
static bool open_expression_policy(struct spec_cache_entry *entry, const char *text, GError **error)
{
    g_auto(PolicyExpression) expression = {};
    if (!expression_parse(text, &expression, error))
        return false;
    g_autofree char *canonical_text = expression_format_spec(&expression);
    set_spec_text_and_label(&entry->spec, canonical_text, expression.parts[EXPRESSION_NAME]);
    if (g_hash_table_contains(spec_cache, entry->spec.text))
        return true;
    g_autofree char *library_path = policy_compile_expression(&expression, error);
    return library_path && load_policy_shared_library(entry, library_path, error);
}

static bool open_builtin_policy(struct policy_spec *spec, const char *text, GError **error)
{
    g_autofree char *canonical_text = nullptr;
    spec->policy = policy_parse_builtin(text, &spec->storage, &canonical_text, error);
    if (!spec->policy)
        return false;
    set_spec_text_and_label(spec, canonical_text, nullptr);
    spec->worker_argument = (char *)spec->text;
    return true;
}

static bool init_cache_entry(struct spec_cache_entry *entry, const char *text,
                             bool allows_compilation, GError **error)
{
    const bool is_file = has_prefix_ignoring_case(text, "file:");
    if (!is_file && !has_prefix_ignoring_case(text, "expr:"))
        return open_builtin_policy(&entry->spec, text, error);
    if (!allows_compilation)
        return FAIL(error, EXIT_USAGE,
                    "policy '%s' is C code, which is only compiled from the command line; "
                    "pass it with --policy",
                    text);

    const char *argument = strchr(text, ':') + 1;
    const bool ok = is_file ? open_file_policy(entry, argument, error)
                            : open_expression_policy(entry, argument, error);
    if (!ok)
        g_prefix_error(error, "policy '%s': ", text);
    return ok;
}

static gboolean cache_entry_has_label(void *, void *entry, void *label)
{
    return ((const struct spec_cache_entry *)entry)->spec.label == label;
}

const struct policy_spec *policy_spec_open(const char *text, bool allows_compilation,
                                           GError **error)
{
    if (!spec_cache)
        spec_cache = g_hash_table_new(nullptr, nullptr);
    g_autofree struct spec_cache_entry *entry = g_new0(struct spec_cache_entry, 1);
    if (!init_cache_entry(entry, text, allows_compilation, error))
        return nullptr;

    struct policy_spec *spec = &entry->spec;
    const struct spec_cache_entry *cached_entry = g_hash_table_lookup(spec_cache, spec->text);
    if (cached_entry)
        return &cached_entry->spec;
    if (g_hash_table_find(spec_cache, cache_entry_has_label, (void *)spec->label)) {
        if (spec->is_compiled)
            g_free(spec->worker_argument);
        return FAIL_NULL(error, EXIT_USAGE,
                         "two policies are both named '%s'; use a different name= for each",
                         spec->label);
    }
    g_hash_table_insert(spec_cache, (void *)spec->text, g_steal_pointer(&entry));
    return spec;
}

size_t policy_get_max_size(const struct policy_spec *spec, size_t elem_size)
{
    if (!spec->wide_functions || !spec->wide_functions->compute_max_size)
        return SIZE_MAX;
    const wide_int max_size = guard_compute_max_size(spec->policy, spec->wide_functions, elem_size);
    return (size_t)CLAMP(max_size, 1, PTRDIFF_MAX);
}

struct simulation policy_init_simulation(const struct policy_spec *spec, size_t elem_size,
                                         enum grow_layout layout, size_t inline_capacity)
{
    const size_t max_size = policy_get_max_size(spec, elem_size);
    return (struct simulation){.model.config = {.policy = spec->policy,
                                                .elem_size = elem_size,
                                                .layout = layout,
                                                .inline_capacity = inline_capacity},
                               .max_size = max_size < SIZE_MAX ? max_size : 0};
}
