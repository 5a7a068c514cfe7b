#include "results/measurements.h"
#include "unit.h"
#include "util/memory_file.h"

#include <string.h>
#include <unistd.h>

TEST(test_csv_reader_accepts_flag_rows_with_any_source)
{
    static const char csv[] =
        "subject,layout,move,malloc,workload,n,elem_size,source,metric,sample,value\n"
        "a,flat,realloc,system,append,10,8,warm,may_be_slower,0,1\n"
        "a,flat,realloc,system,append,10,8,model,as_recorded,0,1\n"
        "a,flat,realloc,system,append,10,8,model,has_same_code,0,0\n";
    const int fd = memory_file_new(csv, strlen(csv), nullptr);
    g_autofree char *path = memory_file_get_path(fd);
    g_autoptr(Input) input = input_open(path, nullptr);
    g_autoptr(Run) run = run_new();
    size_t row_count;
    assert_true(measurements_read(input, run, &row_count, nullptr));
    close(fd);

    const struct case_result *result = run->results->pdata[0];
    assert_true(result->may_be_slower);
    assert_true(result->base_matches_profile);
    assert_false(result->has_same_code);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_csv_reader_accepts_flag_rows_with_any_source)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
