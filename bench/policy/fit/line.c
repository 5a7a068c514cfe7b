#include "policy/fit/line.h"

constexpr int MAX_DENOMINATOR = 4096;
constexpr int MAX_FACTOR = 1024;
/*
 * The scale of `line_constraint.low` and `high`. With fixed-point bounds, the half-open interval
 * [0, 1) at `input` 0 constrains the addend to exactly 0.
 */
constexpr int FIXED_POINT_SCALE = 2 * MAX_DENOMINATOR;

/* The constraint `low` <= (factor * `input` + addend) * FIXED_POINT_SCALE < `high`. */
struct line_constraint {
    i128 input, low, high;
    bool has_low;
};

struct wide_fraction {
    i128 numerator, denominator;
};

/* The lines with `factor` whose bias, as in struct formula, is in [`min_bias`, `max_bias`]. */
struct line_range {
    struct wide_fraction factor;
    i128 min_bias, max_bias;
    /*
     * The constraints that determine `min_bias` and `max_bias`; NULL while that limit is
     * unconstrained.
     */
    const struct line_constraint *lower_constraint, *upper_constraint;
};

static bool is_fraction_less(struct wide_fraction a, struct wide_fraction b)
{
    return a.numerator * b.denominator < b.numerator * a.denominator;
}

/*
 * Returns the fraction with the smallest denominator in the open interval (`low`, `high`), by
 * continued-fraction expansion. `high` may be 1/0, which is infinity.
 */
static struct wide_fraction find_simplest_fraction(struct wide_fraction low,
                                                   struct wide_fraction high)
{
    const i128 integer_part = low.numerator / low.denominator;
    const struct wide_fraction next_integer = {integer_part + 1, 1};
    if (is_fraction_less(next_integer, high))
        return next_integer;
    const struct wide_fraction reciprocal = find_simplest_fraction(
        (struct wide_fraction){high.denominator, high.numerator - integer_part * high.denominator},
        (struct wide_fraction){low.denominator, low.numerator - integer_part * low.denominator});
    return (struct wide_fraction){integer_part * reciprocal.numerator + reciprocal.denominator,
                                  reciprocal.numerator};
}

static bool is_bias_range_empty(const struct line_range *range)
{
    return range->min_bias > range->max_bias;
}

/* Narrows `range` to the biases that satisfy `constraint`. */
static void narrow_bias_range(struct line_range *range, const struct line_constraint *constraint)
{
    const i128 denominator = range->factor.denominator;
    const i128 product = constraint->input * range->factor.numerator;
    const i128 min_bias = constraint->low * denominator / FIXED_POINT_SCALE - product;
    const i128 max_bias = (constraint->high * denominator - 1) / FIXED_POINT_SCALE - product;
    if (constraint->has_low && min_bias > range->min_bias) {
        range->min_bias = min_bias;
        range->lower_constraint = constraint;
    }
    if (max_bias < range->max_bias) {
        range->max_bias = max_bias;
        range->upper_constraint = constraint;
    }
}

/*
 * Sets `*range` to the lines with the simplest factor that satisfy all `constraints`. Returns false
 * if there is no such line. If `factor` is infeasible, the slope between `lower_constraint` and
 * `upper_constraint` bounds the feasible factors, so each iteration narrows the interval (`low`,
 * `high`).
 */
static bool solve_line_constraints(const struct line_constraint *constraints,
                                   size_t constraint_count, struct line_range *range)
{
    constexpr i128 BIAS_LIMIT = (i128)1 << 100;
    struct wide_fraction low = {1, 1}, high = {MAX_FACTOR, 1};
    for (struct wide_fraction factor = low; factor.denominator <= MAX_DENOMINATOR;
         factor = find_simplest_fraction(low, high)) {
        *range =
            (struct line_range){.factor = factor, .min_bias = -BIAS_LIMIT, .max_bias = BIAS_LIMIT};
        for (size_t i = 0; i < constraint_count; i++)
            narrow_bias_range(range, &constraints[i]);
        if (!is_bias_range_empty(range))
            return true;

        const struct line_constraint *lower = range->lower_constraint;
        const struct line_constraint *upper = range->upper_constraint;
        if (!lower || !upper || lower->input == upper->input)
            return false;
        const i128 rise = lower->low - upper->high;
        const i128 run = (lower->input - upper->input) * FIXED_POINT_SCALE;
        if (run > 0) {
            const struct wide_fraction slope = {rise, run};
            low = is_fraction_less(factor, slope) ? slope : factor;
        } else {
            const struct wide_fraction slope = {-rise, -run};
            high = is_fraction_less(slope, factor) ? slope : factor;
        }
        if (!is_fraction_less(low, high))
            return false;
    }
    return false;
}

/* Returns the bias in `range` that is nearest to 0, preferring one whose addend is an integer. */
static i128 select_simplest_bias(const struct line_range *range)
{
    const i128 denominator = range->factor.denominator;
    const i128 nearest_bias = CLAMP(0, range->min_bias, range->max_bias);
    const i128 rounding = nearest_bias > 0 ? denominator - 1 : 1 - denominator;
    const i128 integer_bias = (nearest_bias + rounding) / denominator * denominator;
    const bool is_in_range = integer_bias >= range->min_bias && integer_bias <= range->max_bias;
    return is_in_range ? integer_bias : nearest_bias;
}

void fit_line(const GArray *points, size_t start_index, bool is_proportional,
              struct formula *formula)
{
    g_autofree struct line_constraint *constraints = g_new(struct line_constraint, points->len + 1);
    size_t accepted_count = 0;
    if (is_proportional)
        constraints[accepted_count++] =
            (struct line_constraint){.input = 0, .low = 0, .high = 1, .has_low = true};
    struct line_range range;
    solve_line_constraints(constraints, accepted_count, &range);
    for (size_t i = 0; i < points->len; i++) {
        const struct line_point *point =
            &g_array_index(points, struct line_point, (start_index + i) % points->len);
        constraints[accepted_count] =
            (struct line_constraint){.input = point->input,
                                     .low = (i128)point->min_output * FIXED_POINT_SCALE,
                                     .high = ((i128)point->max_output + 1) * FIXED_POINT_SCALE,
                                     .has_low = point->min_output > 0};
        struct line_range new_range = range;
        narrow_bias_range(&new_range, &constraints[accepted_count]);
        if (!is_bias_range_empty(&new_range) ||
            solve_line_constraints(constraints, accepted_count + 1, &new_range)) {
            range = new_range;
            accepted_count++;
        }
    }
    formula->factor =
        (struct grow_ratio){(uint32_t)range.factor.numerator, (uint32_t)range.factor.denominator};
    formula->bias = (int64_t)select_simplest_bias(&range);
}
