#include "analysis/heap_anomalies.h"
#include "run_builder.h"
#include "unit.h"

TEST(test_reports_each_anomaly_once_at_the_largest_size)
{
    static const struct {
        const char *build_flags;              /* NULL for a built-in container. */
        unsigned kept_bytes, peak_heap_bytes; /* The peak capacity is 800 bytes. */
        size_t expected_count;
        enum heap_anomaly_kind expected_first_kind;
    } cases[] = {
        {"", 0, 800, 0},
        {"", 16, 800, 1, HEAP_ANOMALY_RETAINED},
        {"", 0, 799, 1, HEAP_ANOMALY_UNOBSERVED},
        {"", 16, 799, 2, HEAP_ANOMALY_RETAINED},
        {nullptr, 16, 799, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_run(RUN_KIND_RUN);
        for (size_t n = 1; n <= 2; n++) {
            struct case_result *result =
                add_case_result(run, make_container_key("vec", "append", n));
            set_model_counter(result, SIDE_HEAD, METRIC_PEAK_BYTES, 800);
            set_model_counter(result, SIDE_HEAD, METRIC_KEPT_BYTES, cases[i].kept_bytes);
            set_model_counter(result, SIDE_HEAD, METRIC_PEAK_HEAP_BYTES, cases[i].peak_heap_bytes);
        }
        const struct subject_id subject = {.name = intern_string("vec"), .is_container = true};
        metadata_ensure_subject(&run->metadata, subject)->build_flags = cases[i].build_flags;

        g_autoptr(GArray) anomalies = find_heap_anomalies(run);
        assert_int_equal(anomalies->len, cases[i].expected_count);
        if (anomalies->len) {
            const struct heap_anomaly *first = &g_array_index(anomalies, struct heap_anomaly, 0);
            assert_int_equal(first->kind, cases[i].expected_first_kind);
            assert_int_equal(first->result->key.n, 2);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reports_each_anomaly_once_at_the_largest_size),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
