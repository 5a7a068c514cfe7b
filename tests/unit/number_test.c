#include "unit.h"
#include "util/number.h"

TEST(test_parse_size_accepts_common_notations)
{
    static const struct {
        const char *text;
        size_t expected;
    } cases[] = {
        {"0", 0},
        {"+7", 7},
        {"1e3", 1000},
        {"1000.0", 1000},
        {"1000,00", 1000},
        {"1000.000", 1000},
        {"1.5E+03", 1500},
        {"1,00E+06", 1000000},
        {"1.234e3", 1234},
        {"1 000", 1000},
        {"1'000", 1000},
        {"1\u00a0000", 1000},
        {"1,000,000", 1000000},
        {"1.000.000", 1000000},
        {"1,000.00", 1000},
        {"0.000", 0},
        {"2500e-2", 25},
        {"9007199254740993", 9007199254740993},
        {"1.8446744073709551615e19", SIZE_MAX},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        size_t actual;
        const char *parse_error = parse_size(cases[i].text, &actual);
        if (parse_error || actual != cases[i].expected)
            fail_msg("%s: got %zu, %s", cases[i].text, actual,
                     parse_error ? parse_error : "no error");
    }
}

TEST(test_parse_size_reports_cause_of_error)
{
    static const struct {
        const char *text, *expected_error;
    } cases[] = {
        {"", "missing"},
        {"-1", "negative"},
        {"1.5", "whole"},
        {"1e-1", "whole"},
        {"1,000", "ambiguous"},
        {"12.345", "ambiguous"},
        {"18446744073709551616", "overflows"},
        {"1e99999999999999999999", "overflows"},
        {"1e", "not a number"},
        {"nan", "not a number"},
        {"0x10", "not a number"},
        {"1 00", "not a number"},
        {"1,000,00", "not a number"},
        {".", "not a number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *parse_error = parse_size(cases[i].text, &(size_t){});
        if (!parse_error || !strstr(parse_error, cases[i].expected_error))
            fail_msg("'%s' %s", cases[i].text, parse_error ? parse_error : "was accepted");
    }
}

TEST(test_parse_ratio_reduces_to_lowest_terms)
{
    static const struct {
        const char *text, *expected;
    } cases[] = {{"1.5", "3/2"},
                 {"6/4", "3/2"},
                 {"25%", "1/4"},
                 {"1.125", "9/8"},
                 {"2", "2"},
                 {"0", "0"},
                 {"0e-18/1000", "0"},
                 {"1e15/1000000000000000", "1"},
                 {"300e18/10000000000000000000", "30"},
                 {"5000000000000000000e-18/100", "1/20"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct grow_ratio ratio;
        assert_null(parse_ratio(cases[i].text, &ratio));
        assert_string_equal(format_ratio(ratio).text, cases[i].expected);
    }
    assert_non_null(parse_ratio("1/0", &(struct grow_ratio){}));
}

TEST(test_format_functions_round_to_three_significant_digits)
{
    assert_string_equal(format_real(0.29149).text, "0.291");
    assert_string_equal(format_real(99.96).text, "100");
    assert_string_equal(format_real(4564).text, "4,560");
    assert_string_equal(format_bytes(8000000).text, "7.63 MiB");
    assert_string_equal(format_size(50000000).text, "5e7");
    assert_string_equal(format_size(33000).text, "33,000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_parse_size_accepts_common_notations),
        cmocka_unit_test(test_parse_size_reports_cause_of_error),
        cmocka_unit_test(test_parse_ratio_reduces_to_lowest_terms),
        cmocka_unit_test(test_format_functions_round_to_three_significant_digits)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
