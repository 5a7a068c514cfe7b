#include "profiler/analyze/shift_cost.h"
#include "profiler/analyze/shift_trace.h"
#include "unit.h"

#include <math.h>

/* Returns a group of `count` shifts of 8-byte elements, which move `bytes` in `ns` each. */
static struct shift_group make_shift_group(unsigned flags, double count, double bytes, double ns)
{
    return (struct shift_group){.flags = flags,
                                .count = count,
                                .shifted_bytes = count * bytes,
                                .distance_bytes = count * 8,
                                .ms = count * ns / 1e6};
}

static struct shift_cost compute_cost(const struct shift_group *elements, guint count,
                                      double cpu_ms)
{
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof *elements);
    g_array_append_vals(groups, elements, count);
    return compute_shift_cost(groups, cpu_ms);
}

static void test_deque_saves_nearly_all_the_time_of_long_head_pops(void **)
{
    const struct shift_group group = make_shift_group(SHIFT_IS_AT_HEAD, 1000, 8e5, 1e5);
    const struct shift_cost cost = compute_cost(&group, 1, 200);
    assert_int_equal(cost.totals.dominant_op, SHIFT_HEAD_POP);
    assert_true(cost.totals.count == 1000 && cost.totals.bytes == 8e8);
    assert_true(cost.deque_saved_ms > 99 && cost.deque_saved_ms < 100);
}

static void test_short_queue_has_no_avoidable_time(void **)
{
    const struct shift_group group = make_shift_group(SHIFT_IS_AT_HEAD, 1e8, 64, 30);
    const struct shift_cost cost = compute_cost(&group, 1, 4000);
    assert_true(cost.totals.ms == 3000 && cost.totals.avoidable_ms == 0 &&
                cost.deque_saved_ms == 0);
}

static void test_rare_compaction_has_little_avoidable_time(void **)
{
    struct shift_group group = make_shift_group(SHIFT_IS_AT_HEAD, 1000, 1e6, 1e5);
    group.distance_bytes = 0.95 * group.shifted_bytes;
    assert_true(compute_cost(&group, 1, 200).deque_saved_ms < 5);
}

static void test_deque_saves_nothing_if_middle_shifts_dominate(void **)
{
    const struct shift_group groups[] = {make_shift_group(SHIFT_IS_AT_HEAD, 100, 8e5, 1e5),
                                         make_shift_group(SHIFT_IS_INSERT, 900, 8e5, 1e5)};
    const struct shift_cost cost = compute_cost(groups, 2, 200);
    assert_int_equal(cost.totals.dominant_op, SHIFT_INSERT);
    assert_true(cost.totals.avoidable_ms > 99 && cost.deque_saved_ms == 0);
}

static void test_times_are_limited_to_the_cpu_time(void **)
{
    const struct shift_group group = make_shift_group(SHIFT_IS_AT_HEAD, 1000, 8e5, 1e5);
    const struct shift_cost cost = compute_cost(&group, 1, 50);
    assert_true(cost.totals.ms == 50 && cost.deque_saved_ms < 50);
}

static void test_unknown_count_stays_unknown_and_keeps_its_time(void **)
{
    const struct shift_group groups[] = {
        make_shift_group(SHIFT_IS_AT_HEAD, 1000, 8e5, 1e5),
        {.flags = SHIFT_IS_AT_HEAD, .count = NAN, .shifted_bytes = NAN, .ms = 20}};
    const struct shift_cost cost = compute_cost(groups, 2, 200);
    assert_true(isnan(cost.totals.count) && isnan(cost.totals.bytes) && cost.totals.ms == 120);
}

/* Replays the rows on a length counter, which is independent of the model that wrote them. */
static void test_trace_rows_reproduce_random_groups(void **)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    const struct grow_array_config config = {.policy = grow_policy_find("doubling"),
                                             .elem_size = 8};
    for (int i = 0; i < 200; i++) {
        const unsigned flags = (unsigned)g_rand_int_range(rng, 0, 4);
        struct shift_group group = make_shift_group(flags, g_rand_int_range(rng, 1, 3000),
                                                    8.0 * g_rand_int_range(rng, 100, 50000), 1);
        group.offset_bytes =
            flags & SHIFT_IS_AT_HEAD ? 0 : group.count * 8 * g_rand_int_range(rng, 5, 900);
        g_autoptr(GArray) groups = g_array_new(false, false, sizeof group);
        g_array_append_val(groups, group);
        g_autoptr(GString) output = g_string_new(nullptr);
        write_shift_rows(output, groups, 1, &config, 1);

        double length = 0, shift_count = 0, shifted_count = 0;
        for (char *state, *row = strtok_r(output->str, "\n", &state); row;
             row = strtok_r(nullptr, "\n", &state)) {
            g_auto(GStrv) cells = g_strsplit(row, ",", -1);
            const double count = g_ascii_strtod(cells[2], nullptr);
            const double index = g_ascii_strtod(cells[3], nullptr);
            const bool is_insert = g_str_equal(cells[1], "insert");
            const bool is_removal =
                g_str_equal(cells[1], "pop_front") || g_str_equal(cells[1], "remove");
            const double new_length =
                is_insert || g_str_equal(cells[1], "append") ? length + count : length - count;
            if (is_insert || is_removal) {
                shift_count += count;
                shifted_count += count * ((length + new_length - 1) / 2 - index);
            }
            length = new_length;
        }
        assert_true(shift_count == group.count);
        assert_true(fabs(8 * shifted_count / group.shifted_bytes - 1) < 0.01);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_deque_saves_nearly_all_the_time_of_long_head_pops),
        cmocka_unit_test(test_short_queue_has_no_avoidable_time),
        cmocka_unit_test(test_rare_compaction_has_little_avoidable_time),
        cmocka_unit_test(test_deque_saves_nothing_if_middle_shifts_dominate),
        cmocka_unit_test(test_times_are_limited_to_the_cpu_time),
        cmocka_unit_test(test_unknown_count_stays_unknown_and_keeps_its_time),
        cmocka_unit_test(test_trace_rows_reproduce_random_groups),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
