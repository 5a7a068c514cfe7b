#include "unit.h"
#include "util/paths.h"

TEST(test_abbreviate_home_directory_replaces_only_path_prefixes)
{
    static const struct {
        const char *text, *expected;
    } cases[] = {
        {"/home/ann/a.csv", "~/a.csv"},
        {"trace:/home/ann/a.csv", "trace:~/a.csv"},
        {"-I/home/ann/x -isystem/home/ann/y --root=/home/ann/", "-I~/x -isystem~/y --root=~/"},
        {"cannot read '/home/ann/a' or \u2018/home/ann/b", "cannot read '~/a' or \u2018~/b"},
        {"/home/ann/copy/home/ann/a.csv", "~/copy/home/ann/a.csv"},
        {"/mnt/backup/home/ann/a.csv", "/mnt/backup/home/ann/a.csv"},
        {"./home/ann/a.csv", "./home/ann/a.csv"},
        {"old-disk/home/ann/a.csv", "old-disk/home/ann/a.csv"},
        {"-I/mnt/home/ann/x", "-I/mnt/home/ann/x"},
        {"/home/anna/a.csv", "/home/anna/a.csv"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *actual = abbreviate_home_directory(cases[i].text);
        assert_string_equal(actual, cases[i].expected);
    }
}

TEST(test_get_relative_path_matches_whole_components)
{
    assert_string_equal(get_relative_path("/a/b/c", "/a"), "b/c");
    assert_string_equal(get_relative_path("/a/b/c", "/a/"), "b/c");
    assert_string_equal(get_relative_path("/a", "/a"), "");
    assert_null(get_relative_path("/ab/c", "/a"));
    assert_null(get_relative_path("/b", "/a"));
}

int main(void)
{
    g_setenv("HOME", "/home/ann", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_abbreviate_home_directory_replaces_only_path_prefixes),
        cmocka_unit_test(test_get_relative_path_matches_whole_components),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
