/* Compares the model's counters with counters that are computed op by op from a real array. */
#include "../libgrow/random_ops.h"
#include "model/model.h"
#include "unit.h"

static struct {
    const char *case_name;
    struct grow_model model;
    struct grow_state state;
    struct grow_totals expected; /* Computed from the real array. */
} fixture;

/*
 * Resets `fixture.state` to an empty array, and adds its inline capacity to the model's totals and
 * to `fixture.expected`.
 */
static void reset_array_state(void)
{
    const size_t inline_capacity = fixture.model.config.inline_capacity;
    fixture.state = grow_make_state(&fixture.model.config, 0, inline_capacity);
    grow_totals_add_inline_capacity(&fixture.model.totals, inline_capacity, false);
    fixture.expected.capacity = inline_capacity;
    fixture.expected.peak_capacity = MAX(fixture.expected.peak_capacity, inline_capacity);
    fixture.expected.peak_copy_capacity = MAX(fixture.expected.peak_copy_capacity, inline_capacity);
}

static void reset_fixture(const struct grow_array_config *config, const char *case_name)
{
    memset(&fixture, 0, sizeof fixture);
    fixture.case_name = case_name;
    fixture.model.config = *config;
    reset_array_state();
}

static void update_expected_totals(enum grow_op op, size_t size, size_t capacity,
                                   size_t total_shifted_count)
{
    struct grow_totals *expected = &fixture.expected;
    const bool is_resize = capacity != expected->capacity && op != GROW_OP_FREE;
    if (op == GROW_OP_FREE)
        capacity = 0; /* The model does not count the inline capacity of a freed array. */
    if (is_resize && fixture.model.config.layout == GROW_LAYOUT_SEGMENTED) {
        expected->sums[GROW_SUM_RESIZES]++;
        expected->sums[GROW_SUM_REQUESTED] += capacity - MIN(capacity, expected->capacity);
        expected->peak_copy_capacity = MAX(expected->peak_copy_capacity, capacity);
    } else if (is_resize) {
        const size_t copied_count = MIN(expected->size, size);
        expected->sums[GROW_SUM_RESIZES]++;
        expected->sums[GROW_SUM_REQUESTED] += capacity;
        expected->sums[GROW_SUM_COPIED] += copied_count;
        expected->max_copied_count = MAX(expected->max_copied_count, copied_count);
        expected->peak_copy_capacity =
            MAX(expected->peak_copy_capacity, expected->capacity + capacity);
    }
    expected->size = size;
    expected->capacity = capacity;
    expected->peak_capacity = MAX(expected->peak_capacity, capacity);
    expected->peak_unused_capacity = MAX(expected->peak_unused_capacity, capacity - size);
    expected->sums[GROW_SUM_OPS]++;
    expected->sums[GROW_SUM_SHIFTED] = total_shifted_count;
    expected->sums[GROW_SUM_SIZE] += size;
    expected->sums[GROW_SUM_CAPACITY] += capacity;
}

/* Runs `applied_block` in the model, and compares the model's totals with `fixture.expected`. */
static void check_model_totals(const struct random_op_block *applied_block)
{
    struct grow_round_ops block = {applied_block->operation_count};
    memcpy(block.operations, applied_block->operations, sizeof applied_block->operations);
    assert_int_equal(
        grow_model_run(&fixture.model, &fixture.state, &block, applied_block->round_count, 1),
        GROW_OK);

    grow_u128 actual[METRIC_COUNT] = {}, expected[METRIC_COUNT] = {};
    grow_totals_get_counters(&fixture.model.totals, sizeof(test_element), actual);
    grow_totals_get_counters(&fixture.expected, sizeof(test_element), expected);
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        if (actual[i] != expected[i])
            fail_msg("%s: %s is %zu in the model and %zu in the array", fixture.case_name,
                     metric_descriptors[i].name, (size_t)actual[i], (size_t)expected[i]);
    }
    assert_memory_equal(fixture.model.totals.sums, fixture.expected.sums,
                        sizeof fixture.expected.sums);
    if (applied_block->operations[0].op == GROW_OP_FREE)
        reset_array_state();
}

TEST(test_model_counters_match_real_array)
{
    const struct random_ops_observer observer = {
        .begin_case = reset_fixture,
        .record_op = update_expected_totals,
        .end_block = check_model_totals,
    };
    random_ops_run_cases(false, &observer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_model_counters_match_real_array)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
