/* Detects quadratic growth: a repeated op whose amortized copy cost is not constant. */
#include "policy/lint/checks.h"

/*
 * A series of resizes is a defect if `copied_element_count` exceeds MAX_ARRAY_COPY_COUNT times the
 * array size.
 */
constexpr int MAX_ARRAY_COPY_COUNT = 16;
constexpr size_t MAX_BATCH_SIZE = 1 << 30;

/* An op that is repeated to grow the array. */
struct growth_pattern {
    enum grow_op op;
    size_t batch_size; /* The number of elements that each op adds. */
};

/*
 * Returns the minimum cost, in copies per added element, at which a resize is added to a struct
 * lint_costly_growth: `absolute_threshold`, capped at 2 * `baseline_cost` if `baseline_cost` is
 * positive. Geometric growth has a constant cost for any factor, so its cost never doubles.
 */
static double compute_copy_cost_threshold(const struct lint_context *context, double baseline_cost)
{
    const double absolute_threshold =
        (double)CLAMP(context->max_size / 2, COSTLY_COPIES_PER_OP, SMALL_ARRAY_SIZE);
    return baseline_cost > 0 ? MIN(absolute_threshold, 2 * baseline_cost) : absolute_threshold;
}

/* Adds the resize from `request->capacity` to `new_capacity` to `series`. */
static void add_resize_to_series(struct lint_costly_growth *series,
                                 const struct grow_request *request, size_t new_capacity)
{
    /*
     * Restarts `series` if its earlier resizes copied fewer than `request->size` / 2 elements in
     * total.
     */
    if (series->copied_element_count < (double)request->size / 2) {
        series->first_capacity = request->capacity;
        series->first_step = new_capacity - request->capacity;
        series->resize_count = 0;
        series->copied_element_count = 0;
    }
    series->resize_count++;
    series->copied_element_count += (double)request->size;
    series->last_size = request->size;
}

/*
 * Repeats `pattern` on a full array of `start_capacity`. Returns whether the growth is quadratic,
 * and stores the resize statistics in `*series`. Unless `start_capacity` is 0, stops at the first
 * resize whose cost is below compute_copy_cost_threshold().
 */
static bool find_superlinear_series_from_capacity(const struct lint_context *context,
                                                  struct growth_pattern pattern,
                                                  size_t start_capacity,
                                                  struct lint_costly_growth *series)
{
    const size_t size_limit = lint_get_cost_size_limit(context);
    size_t capacity = start_capacity, size = start_capacity;
    double baseline_cost = 0;
    *series = (struct lint_costly_growth){.op = pattern.op, .batch_size = pattern.batch_size};
    while (size + pattern.batch_size <= size_limit) {
        const struct grow_request request = {.op = pattern.op,
                                             .has_buffer = capacity > 0,
                                             .size = size,
                                             .need = size + pattern.batch_size,
                                             .capacity = capacity,
                                             .elem_size = context->elem_size};
        size_t new_capacity;
        if (grow_query_policy(context->spec->policy, &request, &new_capacity) != GROW_OK)
            return false;
        /* A policy may defer a reserve until the next append. */
        new_capacity = MAX(new_capacity, request.need);
        const size_t added_count = (new_capacity - size) / pattern.batch_size * pattern.batch_size;
        const double cost = (double)size / (double)added_count;
        if (cost < COSTLY_COPIES_PER_OP)
            baseline_cost = 0;
        else if (baseline_cost == 0 && size >= SMALL_ARRAY_SIZE)
            baseline_cost = cost;

        if (cost >= compute_copy_cost_threshold(context, baseline_cost)) {
            /* An overflow is the root cause, and is reported separately as LINT_OVERFLOW. */
            if (lint_has_overflow(context->spec, &request, new_capacity))
                return false;
            add_resize_to_series(series, &request, new_capacity);
            if (series->copied_element_count > MAX_ARRAY_COPY_COUNT * (double)size)
                return true;
        } else if (start_capacity) {
            return false;
        }
        size += added_count;
        capacity = new_capacity;
    }
    return false;
}

/*
 * Tries `pattern` from every probed capacity, because a reserve or an extend can produce a capacity
 * that growth from empty skips.
 */
static bool find_superlinear_growth_series(const struct lint_context *context,
                                           struct growth_pattern pattern,
                                           struct lint_costly_growth *series)
{
    for (size_t i = 0; i < context->capacity_count; i++) {
        if (find_superlinear_series_from_capacity(context, pattern, context->capacities[i], series))
            return true;
    }
    return false;
}

/*
 * Returns whether repeated appends, inserts or extends with batch sizes below `batch_size_limit`
 * cause quadratic growth. `*series` describes the first such pattern.
 */
static bool find_quadratic_growth(const struct lint_context *context,
                                  struct lint_costly_growth *series)
{
    static const struct growth_pattern common_patterns[] = {
        {GROW_OP_APPEND, 1}, {GROW_OP_INSERT, 1}, {GROW_OP_EXTEND, 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(common_patterns); i++) {
        if (find_superlinear_growth_series(context, common_patterns[i], series))
            return true;
    }
    const size_t batch_size_limit = MIN(context->max_size / COSTLY_COPIES_PER_OP, MAX_BATCH_SIZE);
    for (size_t batch_size = 3; batch_size < batch_size_limit; batch_size += batch_size / 16 + 1) {
        const struct growth_pattern pattern = {.op = GROW_OP_EXTEND, .batch_size = batch_size};
        if (find_superlinear_series_from_capacity(context, pattern, 0, series))
            return true;
    }
    return false;
}

void lint_check_growth_cost(const struct lint_context *context)
{
    const struct growth_pattern reserve_loop = {.op = GROW_OP_RESERVE, .batch_size = 1};
    struct lint_finding finding = {.detail_type = LINT_DETAIL_COSTLY_GROWTH};
    if (find_quadratic_growth(context, &finding.costly_growth))
        lint_add_finding(context, LINT_QUADRATIC_GROWTH, finding);
    else if (find_superlinear_growth_series(context, reserve_loop, &finding.costly_growth))
        lint_add_finding(context, LINT_QUADRATIC_RESERVE_LOOP, finding);
}
