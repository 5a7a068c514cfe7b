#include "driver/runner/machine.h"
#include "unit.h"

TEST(test_parses_cpu_name_on_each_architecture)
{
    static const struct {
        const char *cpuinfo, *expected_name;
    } cases[] = {
        {"cpu family\t: 25\nmodel\t\t: 1\nmodel name\t: AMD EPYC\ncpu MHz\t\t: 2445\n", "AMD EPYC"},
        {"processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd0c\n",
         "Arm, implementer 0x41, part 0xd0c"},
        {"processor\t: 0\ncpu\t\t: POWER9, altivec supported\n", "POWER9, altivec supported"},
        {"hart\t\t: 1\nuarch\t\t: sifive,u74-mc\n", "sifive,u74-mc"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = parse_cpu_name(cases[i].cpuinfo);
        assert_string_equal(name ? name : "(null)", cases[i].expected_name);
    }
}

TEST(test_returns_null_without_cpu_model)
{
    assert_null(parse_cpu_name("processor\t: 0\n"));
    assert_null(parse_cpu_name(nullptr));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_parses_cpu_name_on_each_architecture),
        cmocka_unit_test(test_returns_null_without_cpu_model),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
