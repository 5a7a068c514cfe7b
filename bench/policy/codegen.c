#include "policy/codegen.h"

#include "policy/widen.h"
#include "util/names.h"

#include <stdlib.h>
#include <string.h>

/* Each part that is C code becomes a function named PREFIX_evaluate_KEY. */
static const struct part_function {
    const char *parameters;
    const char *default_code; /* The function body to use if the spec omits the part. */
} part_functions[EXPRESSION_NAME] = {
    [EXPRESSION_GROW] = {"need, cap, size, elem", nullptr},
    [EXPRESSION_SHRINK_BELOW] = {"cap, elem", "0"},
    [EXPRESSION_SHRINK_TO] = {"need, cap, size, elem", "need"},
    [EXPRESSION_RESERVE] = {"need, cap, size, elem", "need"},
    [EXPRESSION_MAX] = {"elem", "0"},
};

/* The source has two variants of the policy: as written, and in 128 bits to detect overflow. */
struct code_variant {
    const char *prefix;
    const char *type;
    bool is_widened;
};

static const struct code_variant native_variant = {.prefix = "native", .type = "size_t"};
static const struct code_variant wide_variant = {
    .prefix = "wide", .type = "__int128", .is_widened = true};

static const char prologue[] = "#include <grow/policy.h>\n"
                               "#include <limits.h>\n"
                               "#include <sys/types.h>\n"
                               "#define MAX(a, b) ((a) > (b) ? (a) : (b))\n"
                               "#define MIN(a, b) ((a) < (b) ? (a) : (b))\n"
                               "#define max MAX\n"
                               "#define min MIN\n";

/*
 * Replaces grow_max() and grow_min() with macros, because the functions would truncate 128-bit
 * arguments.
 */
static const char wide_prologue[] = "#define grow_max MAX\n"
                                    "#define grow_min MIN\n";

/* The layout of `growbench_wide` must match struct wide_policy. */
static const char epilogue[] =
    "static size_t compute_capacity(const struct grow_policy *policy,\n"
    "                               const struct grow_request *request) {\n"
    "  if (HAS_MAX_SIZE && request->need > MAX(1, wide_evaluate_max(request->elem_size)))\n"
    "    return SIZE_MAX;\n"
    "  return native_compute_capacity(request);\n"
    "}\n"
    "static size_t compute_shrink_threshold(const struct grow_policy *policy, size_t capacity,\n"
    "                                       size_t elem_size) {\n"
    "  return native_evaluate_shrink_below(capacity, elem_size);\n"
    "}\n"
    "static __int128 wide_compute_shrink_threshold(size_t capacity, size_t elem_size) {\n"
    "  return wide_evaluate_shrink_below(capacity, elem_size);\n"
    "}\n"
    "static __int128 wide_compute_max_size(size_t elem_size) {\n"
    "  return wide_evaluate_max(elem_size);\n"
    "}\n"
    "static const struct grow_policy expression_policy = {\n"
    "  .name = \"expr\", .capacity = compute_capacity, .shrink_below = compute_shrink_threshold};\n"
    "const struct grow_policy *const growbench_policy = &expression_policy;\n"
    "const struct {\n"
    "  __int128 (*compute_capacity)(const struct grow_request *);\n"
    "  __int128 (*compute_shrink_threshold)(size_t, size_t);\n"
    "  __int128 (*compute_max_size)(size_t);\n"
    "} growbench_wide = {wide_compute_capacity, wide_compute_shrink_threshold,\n"
    "                    HAS_MAX_SIZE ? wide_compute_max_size : 0};\n";

static void append_part_function(GString *source, const struct policy_expression *expression,
                                 enum expression_part part, const struct code_variant *variant)
{
    const struct part_function *function = &part_functions[part];
    const char *key = expression_part_keys[part];
    const char *code = expression->parts[part] ? expression->parts[part] : function->default_code;
    g_autofree char *body = variant->is_widened ? widen_expression(code) : g_strdup(code);
    g_auto(GStrv) parameters = g_strsplit(function->parameters, ", ", -1);

    g_string_append_printf(source, "static inline %s %s_evaluate_%s(", variant->type,
                           variant->prefix, key);
    for (size_t i = 0; parameters[i]; i++)
        g_string_append_printf(source, "%sconst %s %s", i ? ", " : "", variant->type,
                               parameters[i]);
    g_string_append_printf(source, ") { return (\n#line 1 \"%s\"\n%s);\n}\n", key, body);
}

/*
 * Appends to `source` the `variant` of each part function of `expression`, and
 * PREFIX_compute_capacity(), which dispatches on `request->op`.
 */
static void append_variant_functions(GString *source, const struct policy_expression *expression,
                                     const struct code_variant *variant)
{
    for (enum expression_part part = 0; part < EXPRESSION_NAME; part++)
        append_part_function(source, expression, part, variant);
    g_string_append_printf(
        source,
        "#define EVALUATE_PART(key) \\\n"
        "  %s_evaluate_##key(request->need, request->capacity, request->size, request->elem_size)\n"
        "static inline %s %s_compute_capacity(const struct grow_request *request) {\n"
        "  if (__builtin_expect(grow_op_adds(request->op), 1)) return EVALUATE_PART(grow);\n"
        "  if (request->op == GROW_OP_RESERVE) return EVALUATE_PART(reserve);\n"
        "  if (!grow_op_removes(request->op)) return request->need;\n"
        "  if (request->need < %s_evaluate_shrink_below(request->capacity, request->elem_size))\n"
        "    return EVALUATE_PART(shrink_to);\n"
        "  return request->capacity;\n"
        "}\n"
        "#undef EVALUATE_PART\n",
        variant->prefix, variant->type, variant->prefix, variant->prefix);
}

char *expression_generate_source(const struct policy_expression *expression)
{
    GString *source = g_string_new(prologue);
    append_variant_functions(source, expression, &native_variant);
    g_string_append(source, wide_prologue);
    append_variant_functions(source, expression, &wide_variant);
    g_string_append_printf(source, "#define HAS_MAX_SIZE %d\n",
                           expression->parts[EXPRESSION_MAX] != nullptr);
    g_string_append(source, epilogue);
    return g_string_free(source, false);
}

char *expression_format_compile_error(const struct policy_expression *expression,
                                      const char *diagnostics)
{
    const char *error_marker = strstr(diagnostics, "error: ");
    if (!error_marker)
        return g_strdup(diagnostics);
    const char *previous_newline = g_strrstr_len(diagnostics, error_marker - diagnostics, "\n");
    const char *error_line = previous_newline ? previous_newline + 1 : diagnostics;
    g_autoptr(GRegex) location_regex = g_regex_new(
        "^(grow|shrink_below|shrink_to|reserve|max):1:(\\d+): ", G_REGEX_MULTILINE, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    if (!g_regex_match(location_regex, error_line, 0, &match))
        return g_strdup(diagnostics);

    g_autofree char *key = g_match_info_fetch(match, 1);
    g_autofree char *column = g_match_info_fetch(match, 2);
    const int part = name_find_index(key, expression_part_keys);
    const char *code = expression->parts[part];
    const char *message = error_marker + strlen("error: ");
    return g_strdup_printf(
        "%.*s\n    %s\n    %*s\n%s can use %s, MIN and MAX", (int)strcspn(message, "\n"), message,
        code ? code : "", (int)strtol(column, nullptr, 10), "^",
        part == EXPRESSION_GROW ? "the growth expression" : key, part_functions[part].parameters);
}
