/* Tests of parsing and canonicalizing policy specs. */
#include "policy/expression.h"
#include "policy/spec.h"
#include "unit.h"

#include <string.h>

struct invalid_spec {
    const char *text;
    const char *message_fragment;
};

static void assert_specs_rejected(const struct invalid_spec *specs, size_t spec_count)
{
    for (size_t i = 0; i < spec_count; i++) {
        g_autoptr(GError) error = nullptr;
        assert_null(policy_spec_open(specs[i].text, true, &error));
        assert_int_equal(error_get_exit_status(error), EXIT_USAGE);
        if (!strstr(error->message, specs[i].message_fragment))
            fail_msg("expected '%s' in: %s", specs[i].message_fragment, error->message);
    }
}

TEST(test_rejects_invalid_formula_parameters)
{
    static const struct invalid_spec specs[] = {
        {"geometric:add=3", "needs factor="},
        {"linear:min=3", "needs step= or add="},
        {"linear:factor=2", "unknown parameter"},
        {"geometric:factor=1", "above 1"},
        {"geometric:factor=2,shrink=2", "at most 1"},
        {"geometric:factor=2,round=0", "at least 1"},
        {"geometric:factor=2,bulk=loop", "need, repeat"},
        {"geometric:factor=2,shrink_to=half", "add shrink="},
    };
    assert_specs_rejected(specs, G_N_ELEMENTS(specs));
}

TEST(test_rejects_invalid_cpython_parameters)
{
    static const struct invalid_spec specs[] = {
        {"cpython:round=0", "at least 1"},
        {"cpython:factor=2", "share"},
        {"cpython:share=much", "share 'much'"},
        {"cpython-3.6:share=1/4", "write cpython:share=1/4"},
    };
    assert_specs_rejected(specs, G_N_ELEMENTS(specs));
}

TEST(test_rejects_invalid_expressions)
{
    static const struct invalid_spec specs[] = {
        {"expr:", "is missing"},
        {"expr:({ need })", "plain C expression"},
        {"expr:(need", "unbalanced"},
        {"expr:need; cap", "has no key"},
        {"expr:need; shrink_to=need", "add shrink_below="},
        {"expr:need; max=2^31", "not a power"},
        {"expr:need; max=0", "at least 1"},
        {"expr:need; shrink_below=size", "can use cap, elem"},
    };
    assert_specs_rejected(specs, G_N_ELEMENTS(specs));
}

TEST(test_rejects_c_code_unless_compilation_is_allowed)
{
    g_autoptr(GError) error = nullptr;
    assert_null(policy_spec_open("expr:need", false, &error));
    assert_int_equal(error_get_exit_status(error), EXIT_USAGE);
}

TEST(test_equivalent_specs_share_one_instance)
{
    const struct policy_spec *spec =
        policy_spec_open("Geometric: min=4; factor=1.5", false, nullptr);
    assert_non_null(spec);
    assert_string_equal(spec->text, "geometric:factor=3/2,min=4");
    assert_ptr_equal(policy_spec_open(spec->text, false, nullptr), spec);
}

TEST(test_canonical_expression_preserves_only_significant_spaces)
{
    g_auto(PolicyExpression) expression = {};
    assert_true(expression_parse(" max( need,cap - -1 ) + sizeof cap; name= a b ;max=1e3",
                                 &expression, nullptr));
    g_autofree char *text = expression_format_spec(&expression);
    assert_string_equal(text, "expr:MAX(need,cap- -1)+sizeof cap; max=1000; name=a b");
}

TEST(test_max_size_depends_on_element_size)
{
    const struct policy_spec *spec =
        policy_spec_open("expr:MAX(need, cap * 2); max=4096 / elem", true, nullptr);
    assert_non_null(spec);
    assert_int_equal(policy_get_max_size(spec, 8), 512);
    assert_int_equal(policy_get_max_size(spec, 1), 4096);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rejects_invalid_formula_parameters),
        cmocka_unit_test(test_rejects_invalid_cpython_parameters),
        cmocka_unit_test(test_rejects_invalid_expressions),
        cmocka_unit_test(test_rejects_c_code_unless_compilation_is_allowed),
        cmocka_unit_test(test_equivalent_specs_share_one_instance),
        cmocka_unit_test(test_canonical_expression_preserves_only_significant_spaces),
        cmocka_unit_test(test_max_size_depends_on_element_size),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
