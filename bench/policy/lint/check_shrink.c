/* Detects sequences of removals, or of appends and removals, whose cost is superlinear. */
#include "policy/lint/checks.h"

/* A cycle of at most MAX_SHORT_CYCLE_LENGTH ops counts as thrash at any capacity. */
constexpr int MAX_SHORT_CYCLE_LENGTH = 4;

/* A removal op, and the array on which it is checked. */
struct removal_probe {
    const struct lint_context *context;
    struct grow_array_config config;
    enum grow_op op;
};

/*
 * A sequence of appends that ends in a capacity increase, followed by removals that end in a
 * capacity decrease.
 */
struct resize_cycle {
    size_t append_count;
    size_t length; /* The number of appends and removals; 0 if there is no cycle. */
};

/*
 * Plans one `op` on `state` with its size replaced by `size`. If `op` succeeds and changes the
 * capacity, sets `*next_state` and returns true.
 */
static bool try_resizing_op(const struct grow_array_config *config, struct grow_state state,
                            size_t size, enum grow_op op, struct grow_state *next_state)
{
    const struct grow_operation operation = {
        .op = op, .index = op == GROW_OP_REMOVE ? size - 1 : 0, .count = 1};
    state.size = size;
    state.head = 0;
    struct grow_plan plan;
    if (grow_plan_operation(config, &state, &operation, &plan) != GROW_OK ||
        plan.next.capacity == state.capacity)
        return false;
    *next_state = plan.next;
    return true;
}

/*
 * Advances `state` past the next capacity increase. Returns the number of appends, or 0 if the
 * append at full capacity fails to resize the array.
 */
static size_t append_until_resize(const struct grow_array_config *config, struct grow_state *state)
{
    const size_t start_size = state->size;
    if (!try_resizing_op(config, *state, state->capacity, GROW_OP_APPEND, state))
        return 0;
    return state->size - start_size;
}

/*
 * Advances `state` past the next shrink. Returns the number of removals, or 0 if no removal resizes
 * the array.
 */
static size_t remove_until_resize(const struct removal_probe *probe, struct grow_state *state)
{
    const struct grow_state start = *state;
    size_t high = probe->op == GROW_OP_REMOVE ? start.size : MIN(start.size, start.shrink_below);
    if (!high)
        return 0;
    if (try_resizing_op(&probe->config, start, high, probe->op, state))
        return start.size - state->size;

    /*
     * A policy may retain its capacity at sizes far below `shrink_below`, so bisect for the largest
     * size at which a removal shrinks the array.
     */
    size_t low = 1;
    if (high <= low || !try_resizing_op(&probe->config, start, low, probe->op, state))
        return 0;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (try_resizing_op(&probe->config, start, middle, probe->op, state))
            low = middle;
        else
            high = middle;
    }
    return start.size - state->size;
}

/*
 * Simulates the worst case for a full array of `capacity`: switching between appends and removals
 * at each resize. Returns the steady-state cycle, whose length is 0 if there is none.
 */
static struct resize_cycle measure_resize_cycle(const struct removal_probe *probe, size_t capacity)
{
    constexpr int CYCLE_COUNT = 5;
    constexpr int WARMUP_CYCLE_COUNT = 2;
    struct grow_state state = grow_make_state(&probe->config, capacity, capacity);
    struct resize_cycle cycle = {};
    for (int i = 0; i < CYCLE_COUNT; i++) {
        if (state.capacity >= probe->context->max_size)
            return (struct resize_cycle){};
        const size_t append_count = append_until_resize(&probe->config, &state);
        const size_t removal_count = append_count ? remove_until_resize(probe, &state) : 0;
        const size_t length = append_count + removal_count;
        if (!removal_count || (i >= WARMUP_CYCLE_COUNT && length != cycle.length))
            return (struct resize_cycle){};
        cycle = (struct resize_cycle){.append_count = append_count, .length = length};
    }
    return cycle;
}

/*
 * Returns whether the resize cycle at `capacity` has at most `capacity` / COSTLY_COPIES_PER_OP ops,
 * and its length is either at most MAX_SHORT_CYCLE_LENGTH or sublinear in `capacity`.
 */
static bool has_thrashing_resize_cycle(const struct removal_probe *probe, size_t capacity)
{
    constexpr int CAPACITY_MULTIPLIER = 16;
    if (capacity < SMALL_ARRAY_SIZE)
        return false;
    const size_t length = measure_resize_cycle(probe, capacity).length;
    if (!length || length > capacity / COSTLY_COPIES_PER_OP)
        return false;
    if (length <= MAX_SHORT_CYCLE_LENGTH)
        return true;
    const size_t scaled_length = measure_resize_cycle(probe, CAPACITY_MULTIPLIER * capacity).length;
    return scaled_length < length * CAPACITY_MULTIPLIER / 2;
}

/*
 * Tests every `stride`th entry of `context->capacities`, and returns the first capacity for which
 * has_thrashing_resize_cycle() is true, or 0.
 */
static size_t find_thrashing_capacity(const struct removal_probe *probe, size_t stride)
{
    const struct lint_context *context = probe->context;
    const size_t size_limit = lint_get_cost_size_limit(context);
    for (size_t i = 0; i < context->capacity_count && context->capacities[i] <= size_limit;
         i += stride) {
        if (has_thrashing_resize_cycle(probe, context->capacities[i]))
            return context->capacities[i];
    }
    return 0;
}

/*
 * Adds a thrash finding for `cycle` at `capacity`, which is a fault if `costly_capacity` is not 0
 * and otherwise a note.
 */
static void add_thrash_finding(const struct removal_probe *probe, size_t capacity,
                               struct resize_cycle cycle, size_t costly_capacity)
{
    const struct lint_thrash detail = {.removal_op = probe->op,
                                       .capacity = capacity,
                                       .append_count = cycle.append_count,
                                       .removal_count = cycle.length - cycle.append_count,
                                       .costly_capacity =
                                           costly_capacity ? MAX(costly_capacity, capacity) : 0};
    lint_add_finding(probe->context, costly_capacity ? LINT_SHRINK_THRASH : LINT_SMALL_THRASH,
                     (struct lint_finding){.detail_type = LINT_DETAIL_THRASH, .thrash = detail});
}

/*
 * Reports the smallest capacity whose cycle length equals the cycle length at `costly_capacity`,
 * the result of find_thrashing_capacity(). If `costly_capacity` is 0, reports the first cycle of at
 * most MAX_SHORT_CYCLE_LENGTH ops at a capacity up to SMALL_ARRAY_SIZE.
 */
static void check_resize_thrashing(const struct removal_probe *probe, size_t stride)
{
    const size_t *capacities = probe->context->capacities;
    const size_t costly_capacity = find_thrashing_capacity(probe, stride);
    const size_t costly_length =
        costly_capacity ? measure_resize_cycle(probe, costly_capacity).length : 0;
    const size_t max_capacity = MAX(costly_capacity, SMALL_ARRAY_SIZE);
    for (size_t i = 0; i + 1 < probe->context->capacity_count && capacities[i] <= max_capacity;
         i++) {
        const struct resize_cycle cycle = measure_resize_cycle(probe, capacities[i]);
        bool is_match;
        if (costly_capacity)
            is_match = cycle.length == costly_length &&
                       (capacities[i] == costly_capacity ||
                        measure_resize_cycle(probe, capacities[i + 1]).length == costly_length);
        else
            is_match = cycle.length && cycle.length <= MAX_SHORT_CYCLE_LENGTH;
        if (is_match) {
            add_thrash_finding(probe, capacities[i], cycle, costly_capacity);
            return;
        }
    }
}

/*
 * Returns whether emptying a full array of `capacity` is quadratic: on average, the array shrinks
 * at least once per `first_shrink_size` / SMALL_ARRAY_SIZE removals. If so, sets `*detail`.
 */
static bool find_quadratic_shrink(const struct removal_probe *probe, size_t capacity,
                                  struct lint_quadratic_shrink *detail)
{
    constexpr int SHRINK_COUNT = 16;
    struct grow_state state = grow_make_state(&probe->config, capacity, capacity);
    if (!remove_until_resize(probe, &state))
        return false;
    const size_t first_shrink_size = state.size;
    /* V8 trims one element per head pop by design, without copying. */
    if (grow_is_query_forced(probe->config.policy, probe->op, first_shrink_size, state.capacity))
        return false;

    const size_t max_removal_count = first_shrink_size / SMALL_ARRAY_SIZE * SHRINK_COUNT;
    size_t total_removal_count = 0;
    for (int i = 0; i < SHRINK_COUNT; i++) {
        const size_t removal_count = remove_until_resize(probe, &state);
        total_removal_count += removal_count;
        if (!removal_count || total_removal_count > max_removal_count)
            return false;
    }
    *detail =
        (struct lint_quadratic_shrink){.removal_op = probe->op,
                                       .capacity = capacity,
                                       .first_shrink_size = first_shrink_size,
                                       .removals_per_shrink = total_removal_count / SHRINK_COUNT};
    return true;
}

static void check_quadratic_shrink(const struct removal_probe *probe)
{
    const size_t size_limit = lint_get_cost_size_limit(probe->context);
    struct lint_finding finding = {.detail_type = LINT_DETAIL_QUADRATIC_SHRINK};
    for (size_t capacity = (size_t)2 * SMALL_ARRAY_SIZE; capacity <= size_limit;
         capacity += capacity / 16) {
        if (find_quadratic_shrink(probe, capacity, &finding.quadratic_shrink)) {
            lint_add_finding(probe->context, LINT_SHRINK_THRASH, finding);
            return;
        }
    }
}

void lint_check_shrink_cost(const struct lint_context *context)
{
    static const struct {
        enum grow_op op;
        enum grow_layout layout;
        size_t thrash_stride; /* 0 disables the thrash check. */
    } removals[] = {
        {.op = GROW_OP_POP, .layout = GROW_LAYOUT_FLAT, .thrash_stride = 1},
        /* In a ring, a head pop shifts no elements. */
        {.op = GROW_OP_POP_FRONT, .layout = GROW_LAYOUT_RING, .thrash_stride = 7},
        /*
         * PHP's remove builds a new array by design, so only check_quadratic_shrink() runs for
         * GROW_OP_REMOVE.
         */
        {.op = GROW_OP_REMOVE, .layout = GROW_LAYOUT_FLAT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(removals); i++) {
        const struct removal_probe probe = {.context = context,
                                            .config = {.policy = context->spec->policy,
                                                       .elem_size = context->elem_size,
                                                       .layout = removals[i].layout},
                                            .op = removals[i].op};
        if (removals[i].thrash_stride)
            check_resize_thrashing(&probe, removals[i].thrash_stride);
        check_quadratic_shrink(&probe);
    }
}
