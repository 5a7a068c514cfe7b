#include "analysis/statistics.h"
#include "driver/runner/replies.h"
#include "unit.h"

#include <math.h>

#define FORMAT_MEASUREMENT(value, unit) \
    "{\"time_wall_clock\":{\"value\":" value ",\"unit\":\"" unit "\"},\"exit_code\":0}"

TEST(test_reads_process_times_from_each_hyperfine_version)
{
    static const struct {
        const char *benchmark_json;
        double expected_median_ms; /* NaN if the times must be rejected. */
    } cases[] = {
        {"\"times\":[0.25,0.75]", 500},
        {"\"measurements\":[" FORMAT_MEASUREMENT("0.25", "second") "," FORMAT_MEASUREMENT(
             "0.75", "second") "]",
         500},
        {"\"measurements\":[" FORMAT_MEASUREMENT("250", "millisecond") "]", NAN},
        {"\"measurements\":[" FORMAT_MEASUREMENT("0.25", "second") ",{\"exit_code\":0}]", NAN},
        {"\"times\":[null]", NAN},
        {"\"mean\":0.5", NAN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = run_new();
        const struct case_key key = {.subject = "doubling",
                                     .layout = "flat",
                                     .resize_method = "realloc",
                                     .allocator = "system",
                                     .workload = "append",
                                     .n = 10,
                                     .elem_size = 8};
        const struct probe_request request = {.result = run_ensure_result(run, &key)};
        g_autofree char *output = g_strdup_printf("{\"checksum\":\"0\"}\n{\"results\":[{%s}]}\n",
                                                  cases[i].benchmark_json);
        g_autoptr(json_t) replies = parse_replies(output, nullptr);
        store_process_times(&request, replies);

        const double median_ms = get_metric_median(request.result, METRIC_PROCESS_MS);
        if (isnan(cases[i].expected_median_ms)) {
            assert_true(isnan(median_ms));
            assert_non_null(request.result->incomplete_reason);
        } else {
            assert_true(median_ms == cases[i].expected_median_ms);
            assert_int_equal(json_array_size(find_hyperfine_runs(replies)), 2);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reads_process_times_from_each_hyperfine_version)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
