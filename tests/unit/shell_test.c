#include "unit.h"
#include "util/shell.h"

TEST(test_append_argument_replaces_home_directory_and_control_characters)
{
    static const struct {
        const char *argument, *expected;
    } cases[] = {
        {"/home/ann/a", " ''\"$HOME\"'/a'"},
        {"/mnt/home/ann/a", " /mnt/home/ann/a"},
        {"a\033b", " 'a'\"$(printf '\\33')\"'b'"},
        {"a\302\233b", " 'a'\"$(printf '\\302\\233')\"'b'"},
        {"a'b\nc", " 'a'\\''b\nc'"},
        {"", " ''"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) command_line = g_string_new(nullptr);
        shell_append_argument(command_line, cases[i].argument);
        assert_string_equal(command_line->str, cases[i].expected);
    }
}

int main(void)
{
    g_setenv("HOME", "/home/ann", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_append_argument_replaces_home_directory_and_control_characters),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
