/* The functions of spec.h that workers link. They must not depend on the compiler. */
#include "policy/spec.h"
#include "util/names.h"
#include "util/number.h"

#include <dlfcn.h>
#include <string.h>

/* The keys of a geometric: or linear: spec. Lower indices are those of enum formula_choice. */
enum formula_key {
    KEY_ADD = CHOICE_COUNT,
    KEY_MIN,
    KEY_FIRST,
    KEY_SHRINK,
    KEY_ROUND,
    KEY_FACTOR, /* Must be last: a linear: spec omits it. */
    KEY_COUNT
};

/*
 * Splits `text`, of the form "key=value,key=value", in place. Sets `values[i]` to the value of
 * `keys[i]` for each key that is present. `keys` is NULL-terminated.
 */
static bool split_spec_parameters(char *text, const char *const *keys, const char **values,
                                  GError **error)
{
    char *save_pointer = nullptr;
    for (char *parameter = strtok_r(text, ",;", &save_pointer); parameter;
         parameter = strtok_r(nullptr, ",;", &save_pointer)) {
        char *separator = strchr(parameter, '=');
        if (!separator)
            return FAIL(error, EXIT_USAGE, "'%s' is not key=value; a factor is written 1.5 or 3/2",
                        parameter);
        *separator = '\0';
        const int index = name_require_index("parameter", g_strstrip(parameter), keys, error);
        if (index < 0)
            return false;
        if (values[index])
            return FAIL(error, EXIT_USAGE, "%s is given twice", keys[index]);
        values[index] = g_strstrip(separator + 1);
    }
    return true;
}

/* Parses `text`, the value of `key`, into `*ratio`. Does nothing if `text` is NULL. */
static bool parse_optional_ratio(const char *key, const char *text, struct grow_ratio *ratio,
                                 GError **error)
{
    const char *parse_error = text ? parse_ratio(text, ratio) : nullptr;
    if (parse_error)
        return FAIL(error, EXIT_USAGE, "%s '%s' %s", key, text, parse_error);
    return true;
}

/* Parses `text`, the value of `key`, into `*size`. Does nothing if `text` is NULL. */
static bool parse_optional_size(const char *key, const char *text, size_t *size, GError **error)
{
    return !text || parse_size_option(key, text, size, error);
}

/* Sets `formula->bias` from `text`, the value of add= or NULL. Requires `formula->factor`. */
static bool parse_addend(const char *text, struct formula *formula, GError **error)
{
    if (!text)
        return true;
    const bool is_negative = *text == '-';
    struct grow_ratio addend;
    if (!parse_optional_ratio("add", text + is_negative, &addend, error))
        return false;
    /* The formula's result is rounded down, so rounding the bias down does not change it. */
    const uint64_t rounding = is_negative ? addend.under - 1 : 0;
    const uint64_t magnitude =
        ((uint64_t)addend.over * formula->factor.under + rounding) / addend.under;
    formula->bias = (is_negative ? -1 : 1) * (int64_t)MIN(magnitude, INT64_MAX);
    if (magnitude > INT64_MAX || !formula_get_addend(formula, &addend))
        return FAIL(error, EXIT_USAGE, "add '%s' has too many digits", text);
    return true;
}

/* Parses `values` into `formula`. `keys` and `values` are indexed by enum formula_key. */
static bool parse_formula_values(const char *const *keys, const char *const *values,
                                 struct formula *formula, GError **error)
{
    for (size_t i = 0; i < CHOICE_COUNT; i++) {
        if (!values[i])
            continue;
        const int index =
            name_require_index(keys[i], values[i], formula_choice_names[i].values, error);
        if (index < 0)
            return false;
        formula->choices[i] = (unsigned char)index;
    }
    return parse_optional_size(keys[KEY_MIN], values[KEY_MIN], &formula->min, error) &&
           parse_optional_size(keys[KEY_FIRST], values[KEY_FIRST], &formula->first, error) &&
           parse_optional_size(keys[KEY_ROUND], values[KEY_ROUND], &formula->round, error) &&
           parse_optional_ratio(keys[KEY_FACTOR], values[KEY_FACTOR], &formula->factor, error) &&
           parse_optional_ratio(keys[KEY_SHRINK], values[KEY_SHRINK], &formula->shrink, error) &&
           parse_addend(values[KEY_ADD], formula, error);
}

/* Parses and validates the `parameters` of a geometric: or linear: spec. Modifies `parameters`. */
static bool parse_formula(char *parameters, bool is_linear, struct formula *formula, GError **error)
{
    const char *keys[KEY_COUNT + 1] = {[KEY_ADD] = "add",
                                       [KEY_MIN] = "min",
                                       [KEY_FIRST] = "first",
                                       [KEY_SHRINK] = "shrink",
                                       [KEY_ROUND] = is_linear ? "step" : "round",
                                       [KEY_FACTOR] = is_linear ? nullptr : "factor"};
    for (size_t i = 0; i < CHOICE_COUNT; i++)
        keys[i] = formula_choice_names[i].key;
    const char *values[KEY_COUNT] = {};
    if (!split_spec_parameters(parameters, keys, values, error))
        return false;
    if (is_linear && !values[KEY_ROUND] && !values[KEY_ADD])
        return FAIL(error, EXIT_USAGE, "a linear policy needs step= or add=");
    if (!is_linear && !values[KEY_FACTOR])
        return FAIL(error, EXIT_USAGE, "a geometric policy needs factor=");

    *formula = (struct formula){.factor = {1, 1}, .shrink = {0, 1}};
    if (!parse_formula_values(keys, values, formula, error))
        return false;
    if (values[KEY_ROUND] && !formula->round)
        return FAIL(error, EXIT_USAGE, "%s must be at least 1", keys[KEY_ROUND]);
    if (!formula->shrink.over && (values[CHOICE_SHRINK_WHEN] || values[CHOICE_SHRINK_TO]))
        return FAIL(error, EXIT_USAGE,
                    "shrink_when and shrink_to need a threshold; add shrink=, as in shrink=1/4");
    if (!is_linear && formula->factor.over <= formula->factor.under)
        return FAIL(error, EXIT_USAGE, "factor '%s' must be above 1", values[KEY_FACTOR]);
    if (formula->shrink.over > formula->shrink.under)
        return FAIL(error, EXIT_USAGE, "shrink '%s' must be at most 1", values[KEY_SHRINK]);
    return true;
}

/* Returns whether libgrow's linear or geometric family can express `formula`. */
static bool has_libgrow_equivalent(const struct formula *formula)
{
    static const unsigned char default_choices[CHOICE_COUNT];
    if (formula->bias || formula->first ||
        memcmp(formula->choices, default_choices, CHOICE_COUNT) != 0)
        return false;
    if (formula_is_linear(formula))
        return !formula->min && !formula->shrink.over;
    return formula->round <= 1;
}

/*
 * Initializes a policy for `formula` in `storage`. Uses libgrow's implementation if
 * has_libgrow_equivalent() is true: that is the code that a user would embed, and its growth step
 * has a closed form.
 */
static const struct grow_policy *init_formula_storage(const struct formula *formula,
                                                      union policy_storage *storage)
{
    if (!has_libgrow_equivalent(formula)) {
        storage->formula = *formula;
        return formula_init_policy(&storage->formula);
    }
    if (formula_is_linear(formula))
        return grow_linear_init(&storage->geometric.policy, MAX(1, formula->round));
    return grow_geometric_init(&storage->geometric, formula->factor, formula->min, formula->shrink);
}

static const struct grow_policy *parse_formula_policy(char *parameters, bool is_linear,
                                                      union policy_storage *storage,
                                                      char **canonical_text, GError **error)
{
    struct formula formula;
    if (!parse_formula(parameters, is_linear, &formula, error))
        return nullptr;
    if (canonical_text)
        *canonical_text = formula_format_spec(&formula);
    return init_formula_storage(&formula, storage);
}

static const struct grow_policy *parse_cpython_policy(char *parameters,
                                                      struct grow_cpython *storage,
                                                      char **canonical_text, GError **error)
{
    enum { CPYTHON_SHARE, CPYTHON_ADD, CPYTHON_ROUND, CPYTHON_MIN, CPYTHON_KEY_COUNT };
    static const char *const keys[] = {"share", "add", "round", "min", nullptr};
    static const size_t default_sizes[CPYTHON_KEY_COUNT] = {[CPYTHON_ADD] = 6, [CPYTHON_ROUND] = 4};
    const char *values[CPYTHON_KEY_COUNT] = {};
    struct grow_ratio share = {1, 8};
    if (!split_spec_parameters(parameters, keys, values, error) ||
        !parse_optional_ratio("share", values[CPYTHON_SHARE], &share, error))
        return nullptr;

    g_autoptr(GString) spec = g_string_new("cpython:share=");
    g_string_append(spec, format_ratio(share).text);
    size_t sizes[CPYTHON_KEY_COUNT];
    for (size_t i = CPYTHON_ADD; i < CPYTHON_KEY_COUNT; i++) {
        sizes[i] = default_sizes[i];
        if (!parse_optional_size(keys[i], values[i], &sizes[i], error))
            return nullptr;
        if (sizes[i] != default_sizes[i])
            g_string_append_printf(spec, ",%s=%zu", keys[i], sizes[i]);
    }
    if (!sizes[CPYTHON_ROUND])
        return FAIL_NULL(error, EXIT_USAGE, "round must be at least 1");
    if (canonical_text)
        *canonical_text = g_strdup(spec->str);
    return grow_cpython_init(storage, share, sizes[CPYTHON_ADD], sizes[CPYTHON_ROUND],
                             sizes[CPYTHON_MIN]);
}

/* The patch releases whose policy differs from the policy of their minor version. */
static const struct release_exception {
    const char *name_pattern;
    const char *nearest_policy;
    bool is_exact; /* Whether `nearest_policy` is identical to the policy of these releases. */
} release_exceptions[] = {
    {"^cpython-3\\.10\\.0*[0-4]$", "cpython-3.9", true},
    {"^cpython-3\\.10\\.0*5$", "cpython-3.11", false},
};

static const struct release_exception *find_release_exception(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(release_exceptions); i++) {
        if (g_regex_match_simple(release_exceptions[i].name_pattern, name, 0, 0))
            return &release_exceptions[i];
    }
    return nullptr;
}

/*
 * Removes ".PATCH" from a `name` that ends in MAJOR.MINOR.PATCH. Returns whether `name` was
 * modified.
 */
static bool strip_patch_version(char *name)
{
    char *last_dot = strrchr(name, '.');
    if (!last_dot || last_dot == strchr(name, '.') ||
        !g_ascii_string_to_unsigned(last_dot + 1, 10, 0, 999, nullptr, nullptr))
        return false;
    *last_dot = '\0';
    return true;
}

/* Sets `error` to a message that lists the policies whose names are similar to `name`. */
static void set_unknown_policy_error(const char *name, GError **error)
{
    static const char *const spec_forms[] = {"geometric:factor=F", "linear:step=N",
                                             "cpython:share=S", "expr:EXPRESSION", "file:FILE"};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; grow_policy_at(i); i++)
        g_ptr_array_add(names, (void *)grow_policy_at(i)->name);
    for (size_t i = 0; i < G_N_ELEMENTS(spec_forms); i++)
        g_ptr_array_add(names, (void *)spec_forms[i]);
    g_ptr_array_add(names, nullptr);
    if (name_require_index("policy", name, (const char *const *)names->pdata, error) >= 0)
        g_set_error(error, BENCH_ERROR, EXIT_USAGE, "unknown policy '%s'; see growbench list",
                    name);
}

/*
 * Returns the built-in policy called `name`, or NULL with `error` set. Ignores case, accepts '_'
 * for '-', and resolves patch releases.
 */
static const struct grow_policy *find_named_policy(const char *name, GError **error)
{
    g_autofree char *normalized_name = g_strdelimit(g_ascii_strdown(name, -1), "_", '-');
    const struct grow_policy *policy = grow_policy_find(normalized_name);
    if (policy)
        return policy;

    g_autofree char *minor_release = g_strdup(normalized_name);
    if (strip_patch_version(minor_release)) {
        const struct release_exception *exception = find_release_exception(normalized_name);
        if (exception && !exception->is_exact)
            return FAIL_NULL(error, EXIT_USAGE,
                             "%s has a distinct policy that is not built in; the nearest is %s",
                             normalized_name, exception->nearest_policy);
        policy = grow_policy_find(exception ? exception->nearest_policy : minor_release);
    }
    if (!policy)
        set_unknown_policy_error(name, error);
    return policy;
}

const struct grow_policy *policy_parse_builtin(const char *text, union policy_storage *storage,
                                               char **canonical_text, GError **error)
{
    const struct grow_policy *policy = grow_policy_find(text);
    if (policy && !canonical_text)
        return policy; /* Returns before any allocation, to leave a worker's heap unchanged. */

    const size_t family_length = strcspn(text, ":");
    const bool has_parameters = text[family_length] == ':';
    g_autofree char *family = g_ascii_strdown(text, (gssize)family_length);
    g_autofree char *parameters = g_strdup(text + family_length + has_parameters);
    const bool is_linear = strcmp(family, "linear") == 0;
    if (is_linear || strcmp(family, "geometric") == 0) {
        policy = parse_formula_policy(parameters, is_linear, storage, canonical_text, error);
    } else if (has_parameters && strcmp(family, "cpython") == 0) {
        policy = parse_cpython_policy(parameters, &storage->cpython, canonical_text, error);
    } else if (has_parameters && g_str_has_prefix(family, "cpython-")) {
        policy = FAIL_NULL(error, EXIT_USAGE,
                           "only the current CPython policy has parameters; write cpython:%s",
                           parameters);
    } else {
        policy = find_named_policy(text, error);
        if (policy && canonical_text)
            *canonical_text = g_strdup(policy->name);
        return policy;
    }
    if (!policy)
        g_prefix_error(error, "policy '%s': ", text);
    return policy;
}

const struct grow_policy *policy_load_compiled(const char *path, const struct wide_policy **wide)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return nullptr;
    const struct grow_policy *const *policy = dlsym(library, "growbench_policy");
    if (!policy)
        return nullptr;
    if (wide)
        *wide = dlsym(library, "growbench_wide");
    return *policy;
}
