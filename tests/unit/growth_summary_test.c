/* Tests of capacity sequences, and of the statistics that `growbench explain` derives from them. */
#include "model/capacity_sequence.h"
#include "policy/growth_summary.h"
#include "unit.h"

static struct grow_array_config make_array_config(const struct grow_policy *policy)
{
    return (struct grow_array_config){.policy = policy, .elem_size = 8, .layout = GROW_LAYOUT_FLAT};
}

static size_t get_fixed_capacity(const struct grow_policy *, const struct grow_request *)
{
    return 4;
}

/* A policy that always returns a capacity of 4, so the fifth append fails. */
static const struct grow_policy fixed_capacity_policy = {.capacity = get_fixed_capacity};

TEST(test_sequence_ends_at_max_size)
{
    static const size_t expected_capacities[] = {0, 24, 60, 114};
    struct capacity_sequence sequence = {.policy = grow_policy_find("git"),
                                         .elem_size = 8,
                                         .max_size = 100,
                                         .max_step_count = SIZE_MAX};
    for (size_t i = 1; i < G_N_ELEMENTS(expected_capacities); i++) {
        assert_true(capacity_sequence_advance(&sequence));
        assert_int_equal(sequence.old_capacity, expected_capacities[i - 1]);
        assert_int_equal(sequence.size, expected_capacities[i - 1] + 1);
        assert_int_equal(sequence.capacity, expected_capacities[i]);
    }
    assert_false(capacity_sequence_advance(&sequence));
    assert_int_equal(sequence.step_count, 3);
}

TEST(test_summary_reports_stop_reason)
{
    const struct {
        const struct grow_policy *policy;
        enum growth_stop_reason stop_reason;
        size_t capacity_count;
    } cases[] = {
        {grow_policy_find("doubling"), GROWTH_REACHED_SIZE, 21},
        {grow_policy_find("exact-fit"), GROWTH_REACHED_STEP_LIMIT, GROWTH_SUMMARY_MAX_STEP_COUNT},
        {&fixed_capacity_policy, GROWTH_POLICY_FAILED, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct grow_array_config config = make_array_config(cases[i].policy);
        g_auto(GrowthSummary) summary = growth_summary_compute(&config, 1 << 20);
        assert_int_equal(summary.stop_reason, cases[i].stop_reason);
        assert_int_equal(summary.capacities->len, cases[i].capacity_count);
    }
}

TEST(test_doubling_never_reuses_freed_blocks)
{
    const struct grow_array_config config = make_array_config(grow_policy_find("doubling"));
    g_auto(GrowthSummary) summary = growth_summary_compute(&config, 1024);
    assert_int_equal(summary.first_reusable_capacity, 0);
    assert_true(summary.max_unused_fraction == 511.0 / 1024);
}

TEST(test_factor_of_one_and_a_half_reuses_freed_blocks)
{
    const struct grow_array_config config = make_array_config(grow_policy_find("msvc"));
    g_auto(GrowthSummary) summary = growth_summary_compute(&config, 1024);
    assert_int_equal(summary.first_reusable_capacity, 6); /* Freed capacities: 1 + 2 + 3. */
}

TEST(test_computes_append_costs_of_doubling)
{
    const struct grow_array_config config = make_array_config(grow_policy_find("doubling"));
    struct append_costs costs;
    assert_true(compute_append_costs(&config, 1024, &costs));
    assert_int_equal(costs.resize_count, 11);
    assert_true(costs.copies_per_append == 1023.0 / 1024); /* 1 + 2 + ... + 512 = 1023. */
    assert_true(costs.peak_unused_bytes == 511 * 8);
    assert_false(compute_append_costs(&config, 0, &costs));
}

TEST(test_simulation_stops_at_policy_failure)
{
    const struct grow_array_config config = make_array_config(&fixed_capacity_policy);
    g_autoptr(GArray) states = simulate_appends_then_pops(&config, 9);
    assert_int_equal(states->len, 5);
    assert_int_equal(g_array_index(states, struct grow_state, 4).size, 4);
    assert_false(compute_append_costs(&config, 5, &(struct append_costs){}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sequence_ends_at_max_size),
        cmocka_unit_test(test_summary_reports_stop_reason),
        cmocka_unit_test(test_doubling_never_reuses_freed_blocks),
        cmocka_unit_test(test_factor_of_one_and_a_half_reuses_freed_blocks),
        cmocka_unit_test(test_computes_append_costs_of_doubling),
        cmocka_unit_test(test_simulation_stops_at_policy_failure),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
