#include "unit.h"

#include "profiler/sampler/estimate.h"
#include "profiler/shift.h"

#include <math.h>

constexpr size_t ELEM_SIZE = 32;
constexpr double NS_PER_BYTE = 0.25;
constexpr double TRAP_NS = 15e3;
constexpr double BURST_INTERVAL_NS = 10e6;

/* A loop whose first pass moves `first_length` elements, and each later one `step` more. */
struct scenario {
    const char *description;
    int first_length, step, pass_count;
    double timing_slowdown; /* Of the timed passes, relative to the others. */
    bool has_displacement;
    bool is_measurable;
};

static double get_pass_bytes(const struct scenario *scenario, int index)
{
    return (double)(scenario->first_length + index * scenario->step) * (double)ELEM_SIZE;
}

/* Returns the bursts that sampling would give, and sets `expected` to the exact totals. */
static GArray *simulate_bursts(const struct scenario *scenario, struct shift_group *expected)
{
    GArray *bursts = g_array_new(false, false, sizeof(struct burst));
    *expected = (struct shift_group){.count = scenario->pass_count};
    for (int i = 0, previous_index = 0; i < scenario->pass_count; i++) {
        const double bytes = get_pass_bytes(scenario, i);
        const double loop_ns = expected->shifted_bytes * NS_PER_BYTE;
        expected->shifted_bytes += bytes;
        if (loop_ns < (bursts->len + 1) * BURST_INTERVAL_NS)
            continue;
        const struct burst burst = {
            .loop_ns = loop_ns,
            .passes = {{.shifted_bytes = bytes},
                       {.shifted_bytes = get_pass_bytes(scenario, i + 1)}},
            .pass_count = 2,
            .displacement = scenario->has_displacement ? (size_t)(i - previous_index) : 0,
            .timed_bytes = 2 * bytes,
            .timed_ns = 2 * bytes * NS_PER_BYTE * scenario->timing_slowdown,
            .trap_ns = TRAP_NS};
        g_array_append_val(bursts, burst);
        previous_index = i;
    }
    expected->ms = expected->shifted_bytes * NS_PER_BYTE / 1e6;
    return bursts;
}

static struct shift_group estimate_totals(const GArray *bursts, double ms, bool is_insert)
{
    g_autoptr(GArray) groups = estimate_shift_groups(bursts, ms * 1e6, ELEM_SIZE, is_insert);
    struct shift_group totals = {};
    for (size_t i = 0; i < groups->len; i++) {
        const struct shift_group *group = &g_array_index(groups, struct shift_group, i);
        totals.flags |= group->flags;
        totals.count += group->count;
        totals.shifted_bytes += group->shifted_bytes;
        totals.distance_bytes += group->distance_bytes;
        totals.ms += group->ms;
    }
    return totals;
}

static bool is_close(double actual, double expected)
{
    return fabs(actual / expected - 1) < 0.02;
}

TEST(test_estimates_match_simulated_loops)
{
    static const struct scenario scenarios[] = {
        {"drain", 10'000, -1, 10'000, 1, false, true},
        {"drain with slow timed passes", 10'000, -1, 10'000, 1.8, false, true},
        {"fill with slow timed passes", 0, 1, 10'000, 1.8, false, true},
        {"partial drain", 20'000, -1, 5000, 1, false, true},
        {"queue with long passes", 50'000, 0, 1000, 1, false, true},
        {"queue with short passes and displacements", 2000, 0, 20'000, 1.5, true, true},
        {"queue with short passes", 2000, 0, 20'000, 1.5, false, false},
        {"too few bursts", 50'000, 0, 60, 1, false, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        const struct scenario *scenario = &scenarios[i];
        const bool is_insert = scenario->step > 0;
        struct shift_group expected;
        g_autoptr(GArray) bursts = simulate_bursts(scenario, &expected);
        const struct shift_group actual = estimate_totals(bursts, expected.ms, is_insert);
        const bool has_expected_sizes =
            scenario->is_measurable
                ? is_close(actual.count, expected.count) &&
                      is_close(actual.shifted_bytes, expected.shifted_bytes) &&
                      is_close(actual.distance_bytes, expected.count * (double)ELEM_SIZE)
                : isnan(actual.count) && isnan(actual.shifted_bytes);
        if (!has_expected_sizes || !is_close(actual.ms, expected.ms))
            fail_msg("%s: count %g, %g bytes, %g ms", scenario->description, actual.count,
                     actual.shifted_bytes, actual.ms);
        assert_int_equal(actual.flags, SHIFT_IS_AT_HEAD | (is_insert ? SHIFT_IS_INSERT : 0));
    }
}

TEST(test_count_is_unknown_if_most_bursts_fail)
{
    const struct scenario scenario = {"queue", 50'000, 0, 1000, 1};
    struct shift_group expected;
    g_autoptr(GArray) bursts = simulate_bursts(&scenario, &expected);
    for (size_t i = 0; i < bursts->len; i++) {
        if (i % 3)
            g_array_index(bursts, struct burst, i).pass_count = 0;
    }
    const struct shift_group actual = estimate_totals(bursts, expected.ms, false);
    assert_true(isnan(actual.count));
    assert_true(is_close(actual.ms, expected.ms));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_estimates_match_simulated_loops),
                                       cmocka_unit_test(test_count_is_unknown_if_most_bursts_fail)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
