#include "unit.h"
#include "util/subprocess.h"

TEST(test_run_times_out_after_child_closes_pipes)
{
    const struct subprocess_options options = {
        .argv = (const char *[]){"sh", "-c", "exec sleep 5 >&- 2>&-", nullptr},
        .timeout_seconds = 0.1};
    g_autoptr(GError) error = nullptr;
    g_autofree char *output = subprocess_run(&options, nullptr, &error);
    assert_null(output);
    assert_non_null(strstr(error->message, "timed out"));
}

TEST(test_run_waits_for_exit_after_child_closes_pipes)
{
    const struct subprocess_options options = {
        .argv = (const char *[]){"sh", "-c", "echo done; exec sleep 0.1 >&- 2>&-", nullptr},
        .timeout_seconds = 60};
    g_autofree char *output = subprocess_run(&options, nullptr, nullptr);
    assert_string_equal(output, "done\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_run_times_out_after_child_closes_pipes),
        cmocka_unit_test(test_run_waits_for_exit_after_child_closes_pipes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
