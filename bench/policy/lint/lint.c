/* Selects the capacities to probe, and runs the checks on them. */
#include "policy/lint/lint.h"

#include "policy/lint/checks.h"

/* Every capacity below EXHAUSTIVE_PROBE_LIMIT is probed. */
constexpr int EXHAUSTIVE_PROBE_LIMIT = 1 << 15;
/*
 * From EXHAUSTIVE_PROBE_LIMIT on, the distance between probes is the capacity divided by
 * PROBE_STEP_DIVISOR.
 */
constexpr int PROBE_STEP_DIVISOR = 256;
constexpr int NEIGHBORHOOD_RADIUS = 2;

/*
 * Appends to `capacities` the values within NEIGHBORHOOD_RADIUS of `center` that are at most
 * `max_capacity`.
 */
static void add_neighborhood_capacities(GArray *capacities, size_t center, size_t max_capacity)
{
    const size_t first = center - MIN(center, NEIGHBORHOOD_RADIUS);
    const size_t last = grow_min(grow_add_saturating(center, NEIGHBORHOOD_RADIUS), max_capacity);
    for (size_t capacity = first; capacity <= last; capacity++)
        g_array_append_val(capacities, capacity);
}

/*
 * Appends to `capacities` the neighborhood of each integer literal in `spec_text`, read as an
 * element count and as a byte count, because a policy's branches depend on its constants.
 */
static void add_spec_literal_capacities(GArray *capacities, const char *spec_text, size_t elem_size,
                                        size_t max_capacity)
{
    const char *cursor = spec_text;
    while (*cursor) {
        if (!g_ascii_isdigit(*cursor)) {
            cursor++;
            continue;
        }
        char *end;
        const size_t constant = g_ascii_strtoull(cursor, &end, 0);
        add_neighborhood_capacities(capacities, constant, max_capacity);
        add_neighborhood_capacities(capacities, constant / elem_size, max_capacity);
        cursor = end;
    }
}

static int compare_sizes(const void *a, const void *b)
{
    const size_t left = *(const size_t *)a, right = *(const size_t *)b;
    return (left > right) - (left < right);
}

/*
 * Returns the capacities to probe, up to `max_capacity`, as a new sorted array of size_t, which may
 * contain duplicates.
 */
static GArray *select_probe_capacities(const char *spec_text, size_t elem_size, size_t max_capacity)
{
    GArray *capacities = g_array_new(false, false, sizeof(size_t));
    for (size_t capacity = 0; capacity <= max_capacity;
         capacity += capacity < EXHAUSTIVE_PROBE_LIMIT ? 1 : capacity / PROBE_STEP_DIVISOR)
        g_array_append_val(capacities, capacity);
    for (size_t power_of_two = 1; power_of_two; power_of_two *= 2) {
        add_neighborhood_capacities(capacities, power_of_two, max_capacity);
        add_neighborhood_capacities(capacities, power_of_two / elem_size, max_capacity);
    }
    add_neighborhood_capacities(capacities, max_capacity, max_capacity);
    add_spec_literal_capacities(capacities, spec_text, elem_size, max_capacity);
    g_array_sort(capacities, compare_sizes);
    return capacities;
}

static void run_lint_checks(const struct policy_spec *spec, size_t elem_size,
                            struct lint_result *result)
{
    const size_t max_size = grow_min(policy_get_max_size(spec, elem_size), PTRDIFF_MAX / elem_size);
    g_autoptr(GArray) capacities = select_probe_capacities(spec->text, elem_size, max_size - 1);
    const struct lint_context context = {.spec = spec,
                                         .elem_size = elem_size,
                                         .max_size = max_size,
                                         .capacities = &g_array_index(capacities, size_t, 0),
                                         .capacity_count = capacities->len,
                                         .result = result};
    lint_check_capacities(&context);
    lint_check_growth_cost(&context);
    lint_check_shrink_cost(&context);
}

struct lint_result lint_policy(const struct policy_spec *spec, size_t elem_size,
                               bool checks_extra_sizes)
{
    static const size_t extra_elem_sizes[] = {1, 24, 4096};
    struct lint_result result = {};
    run_lint_checks(spec, elem_size, &result);
    for (size_t i = 0; checks_extra_sizes && i < G_N_ELEMENTS(extra_elem_sizes); i++)
        run_lint_checks(spec, extra_elem_sizes[i], &result);
    return result;
}

struct lint_step_result lint_evaluate_step(const struct policy_spec *spec,
                                           const struct grow_request *request)
{
    struct lint_step_result result;
    result.status = grow_query_policy(spec->policy, request, &result.new_capacity);
    result.has_overflow = lint_has_overflow(spec, request, result.new_capacity);
    return result;
}
