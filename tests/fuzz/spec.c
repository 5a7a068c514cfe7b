/* Fuzzes the parsers of command-line values: numbers, policies, expressions and workloads. */
#include "policy/spec.h"
#include "fuzz.h"
#include "policy/codegen.h"
#include "util/number.h"

#include <string.h>

/*
 * Passes `text` to the number parsers. Aborts if a parsed integer changes in a round trip through
 * format_integer.
 */
static void fuzz_number_parsers(const char *text, bool uses_decimal_comma)
{
    u128 value;
    const bool is_valid = parse_u128(text, &value) == nullptr;
    if (is_valid && value < ~(u128)0 / 2) {
        u128 reparsed_value;
        const char *parse_error = parse_u128(format_integer(value).text, &reparsed_value);
        if (parse_error || reparsed_value != value)
            abort();
    }
    parse_double(text, uses_decimal_comma, &(double){});
    parse_ratio(text, &(struct grow_ratio){});
}

/* Parses `text` as a policy spec. Aborts if canonicalization of a valid spec is not idempotent. */
static void fuzz_policy_parser(const char *text)
{
    union policy_storage storage;
    g_autofree char *canonical_text = nullptr;
    g_autoptr(GError) error = nullptr;
    const struct grow_policy *policy =
        policy_parse_builtin(text, &storage, &canonical_text, &error);
    check_error_contract(policy, error);
    if (!policy)
        return;
    g_autofree char *reparsed_text = nullptr;
    if (!policy_parse_builtin(canonical_text, &storage, &reparsed_text, nullptr) ||
        strcmp(canonical_text, reparsed_text) != 0)
        abort();
}

static void fuzz_expression_parser(const char *text)
{
    g_auto(PolicyExpression) expression = {};
    g_autoptr(GError) error = nullptr;
    const bool ok = expression_parse(text, &expression, &error);
    check_error_contract(ok, error);
    if (ok) {
        g_free(expression_format_spec(&expression));
        g_free(expression_generate_source(&expression));
    }
}

static void fuzz_workload_parser(const char *text)
{
    g_autofree char *lowercase_text = g_ascii_strdown(text, -1);
    const bool opens_file =
        g_str_has_prefix(lowercase_text, "trace") || g_str_has_prefix(lowercase_text, "lengths");
    if (!opens_file)
        simulate_workload_spec(text, 100);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    fuzz_number_parsers(text, size % 2);
    fuzz_policy_parser(text);
    fuzz_expression_parser(text);
    fuzz_workload_parser(text);
    return 0;
}
