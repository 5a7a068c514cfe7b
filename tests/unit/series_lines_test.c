#include "report/sections/series_lines.h"
#include "series_builder.h"

#include <time.h>

/* A quadratic scan of all case results for each subject would exceed MAX_CPU_SECONDS. */
TEST(test_styles_thousands_of_subjects_in_linear_time)
{
    constexpr size_t SUBJECT_COUNT = 10000;
    constexpr clock_t MAX_CPU_SECONDS = 2;
    g_autoptr(Run) run = create_run(RUN_KIND_RUN);
    for (size_t i = 0; i < SUBJECT_COUNT; i++) {
        g_autofree char *name = g_strdup_printf("container-%05zu", i);
        add_case_result(run, make_container_key(name, "append", 1000));
    }
    g_autoptr(GPtrArray) groups = series_groups_new(run);
    const struct series_group *group = groups->pdata[0];
    g_autoptr(Document) document = document_new("");

    const clock_t start = clock();
    assign_palette_indices(document, run);
    for (size_t i = 0; i < SUBJECT_COUNT; i++) {
        const struct line_style style = get_series_style(document, group->series->pdata[i]);
        assert_string_equal(style.colour, get_palette_line_style(i).colour);
    }
    assert_true(clock() - start < MAX_CPU_SECONDS * CLOCKS_PER_SEC);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_styles_thousands_of_subjects_in_linear_time)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
