#include "analysis/pareto.h"
#include "unit.h"

#include <math.h>

TEST(test_pareto_frontier_requires_minimum_improvement)
{
    static const struct pareto_point points[] = {{3, 50, "c"},  {1, 100, "a"}, {2, 99, "b"},
                                                 {1, 100, "A"}, {4, 50, "d"},  {0, NAN, "n"},
                                                 {3, 60, "e"}};
    static const struct {
        double min_improvement;
        const char *expected_sources;
    } cases[] = {{1, "abc"}, {1.03, "ac"}, {3, "a"}};
    g_autoptr(GArray) input = g_array_new(false, false, sizeof(struct pareto_point));
    g_array_append_vals(input, points, G_N_ELEMENTS(points));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GArray) frontier = compute_pareto_frontier(input, cases[i].min_improvement);
        g_autoptr(GString) sources = g_string_new(nullptr);
        for (size_t j = 0; j < frontier->len; j++)
            g_string_append(sources, g_array_index(frontier, struct pareto_point, j).source);
        assert_string_equal(sources->str, cases[i].expected_sources);
    }
}

/*
 * Returns whether another element of `points` dominates the point at `index`. Of two equal points,
 * the point with the lower index dominates.
 */
static bool is_point_dominated(const GArray *points, size_t index)
{
    const struct pareto_point point = g_array_index(points, struct pareto_point, index);
    for (size_t i = 0; i < points->len; i++) {
        const struct pareto_point other = g_array_index(points, struct pareto_point, i);
        if (other.x <= point.x && other.y <= point.y &&
            (other.x < point.x || other.y < point.y || i < index))
            return true;
    }
    return false;
}

TEST(test_frontier_matches_brute_force_on_random_points)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    for (size_t trial = 0; trial < 500; trial++) {
        g_autoptr(GArray) points = g_array_new(false, false, sizeof(struct pareto_point));
        for (size_t i = 0; i < trial % 20; i++) {
            const struct pareto_point point = {g_rand_int_range(rng, 0, 8),
                                               g_rand_int_range(rng, 0, 8), GSIZE_TO_POINTER(i)};
            g_array_append_val(points, point);
        }
        unsigned expected_mask = 0, actual_mask = 0;
        for (size_t i = 0; i < points->len; i++)
            expected_mask |= is_point_dominated(points, i) ? 0 : 1U << i;
        g_autoptr(GArray) frontier = compute_pareto_frontier(points, 1);
        for (size_t i = 0; i < frontier->len; i++)
            actual_mask |=
                1U << GPOINTER_TO_SIZE(g_array_index(frontier, struct pareto_point, i).source);
        assert_int_equal(actual_mask, expected_mask);
    }
}

TEST(test_minima_require_two_points_and_break_ties_by_index)
{
    static const struct pareto_point points[] = {{3, 50, "a"}, {1, 90, "b"}, {1, 50, "c"}};
    g_autoptr(GArray) input = g_array_new(false, false, sizeof(struct pareto_point));
    g_array_append_vals(input, points, G_N_ELEMENTS(points));
    const struct pareto_minima minima = find_pareto_minima(input);
    assert_string_equal(minima.x_source, "b");
    assert_string_equal(minima.y_source, "a");
    assert_null(find_pareto_minima(g_array_set_size(input, 1)).y_source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_minima_require_two_points_and_break_ties_by_index),
        cmocka_unit_test(test_pareto_frontier_requires_minimum_improvement),
        cmocka_unit_test(test_frontier_matches_brute_force_on_random_points)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
