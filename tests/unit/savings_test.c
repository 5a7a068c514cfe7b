#include "analysis/savings.h"
#include "comparison_builder.h"
#include "unit.h"

/*
 * Adds to `run` a case of 1000 ops that replays half of a call site's arrays. The program ran for
 * 10 ms and had a peak heap of 16000 bytes. Subject B copies 5000 bytes fewer than subject A.
 */
static struct case_result *add_call_site_case(struct run *run, double copy_ns_per_byte)
{
    struct workload_metadata *call_site =
        metadata_ensure_workload(&run->metadata, intern_string("trace:site.csv"));
    call_site->program_ms = 10;
    call_site->heap_bytes = 16000;
    call_site->scale = 2;
    call_site->copy_ns_per_byte = copy_ns_per_byte;
    struct case_result *result = add_comparison_case_result(run, "trace:site.csv", NO_SIZE, 0);
    result->base_matches_profile = true;
    set_counter_pair(result, METRIC_OPS, 1000, 1000);
    set_counter_pair(result, METRIC_COPY_BYTES, 8000, 3000);
    return result;
}

/*
 * Adds TEST_BLOCK_SIZE pairs of METRIC_FIRST_NS_PER_OP samples to `result`. Subject A takes 50 ns
 * per op, and subject B alternates between the two values of `head_ns`.
 */
static void add_alternating_time_pairs(struct case_result *result, const double head_ns[2])
{
    for (size_t i = 0; i < TEST_BLOCK_SIZE; i++) {
        case_result_add_sample(result, SIDE_BASE, METRIC_FIRST_NS_PER_OP, 50);
        case_result_add_sample(result, SIDE_HEAD, METRIC_FIRST_NS_PER_OP, head_ns[i % 2]);
    }
}

TEST(test_extrapolates_time_saving_from_trace_to_program)
{
    static const struct {
        double head_ns[2], copy_ns_per_byte;
        double expected_ms;
        bool is_significance_expected;
    } cases[] = {
        {{30, 30}, 0, 0.04, true},    /* Saves 2 * 20 ns * 1000 ops. */
        {{30, 30}, 1.02, 0.05, true}, /* Copying adds a saving of 2 * 1 ns * 5000 bytes. */
        {{60, 80}, 0, -0.04, true},   /* B is slower, so the saving is negative. */
        {{20, 60}, 0, 0.02, false},   /* The pairs save 30 ns and -10 ns. */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_comparison_run();
        struct case_result *result = add_call_site_case(run, cases[i].copy_ns_per_byte);
        add_alternating_time_pairs(result, cases[i].head_ns);

        const struct program_saving saving = predict_program_saving(run, result);
        assert_close(saving.cpu_ms.median, cases[i].expected_ms);
        assert_close(saving.cpu_fraction.median, cases[i].expected_ms / 10);
        assert_int_equal(saving.is_time_significant, cases[i].is_significance_expected);
    }
}

TEST(test_heap_change_above_ten_percent_is_classified_as_large)
{
    static const struct {
        unsigned head_capacity; /* The capacity of B. A has a capacity of 1000. */
        double expected_bytes;
        bool is_large_expected;
    } cases[] = {{901, 1584, false}, {899, 1616, true}, {1101, -1616, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = create_comparison_run();
        struct case_result *result = add_call_site_case(run, 0);
        set_counter_pair(result, METRIC_CAPACITY, 1000, cases[i].head_capacity);

        const struct program_saving saving = predict_program_saving(run, result);
        assert_close(saving.heap_bytes, cases[i].expected_bytes);
        assert_int_equal(saving.is_heap_change_large, cases[i].is_large_expected);
    }
}

TEST(test_prediction_requires_base_to_match_profile)
{
    g_autoptr(Run) run = create_comparison_run();
    struct case_result *result = add_call_site_case(run, 0);
    add_alternating_time_pairs(result, (const double[]){30, 30});
    result->base_matches_profile = false;
    const struct program_saving saving = predict_program_saving(run, result);
    assert_true(isnan(saving.cpu_ms.median));
    assert_true(saving.is_base_mismatched);

    const struct case_result *generated_case = add_comparison_case_result(run, "append", 1000, 1);
    assert_false(predict_program_saving(run, generated_case).is_base_mismatched);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_extrapolates_time_saving_from_trace_to_program),
        cmocka_unit_test(test_heap_change_above_ten_percent_is_classified_as_large),
        cmocka_unit_test(test_prediction_requires_base_to_match_profile),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
