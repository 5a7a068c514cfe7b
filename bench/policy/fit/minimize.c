/*
 * Each growth transition votes for the lines that predict it, as in a Hough transform. The lines
 * with the most votes seed a coordinate descent over all the keys of the formula.
 */
#include "policy/fit/minimize.h"

#include "policy/fit/line.h"
#include "policy/fit/search.h"

constexpr size_t MAX_TOTAL_COST = 1 << 27;
constexpr size_t MAX_VOTING_ROW_COUNT = 256;
constexpr size_t SEEDS_PER_VARIANT = 2; /* A variant is a combination of of= and round=. */
constexpr size_t MAX_CAPACITY_CANDIDATE_COUNT = 48;
constexpr size_t MAX_UNOBSERVED_CAPACITY = 16;
constexpr int64_t MAX_ADDEND_OFFSET = 16;
constexpr uint32_t MAX_FACTOR = 4;

static const size_t rounding_candidates[] = {0, 2, 4, 8, 16, 32, 64};

struct error_minimizer {
    const GArray *transitions;
    size_t elem_size;
    GArray *growth_transitions; /* Of struct transition: the most frequent growth transitions. */
    GArray *capacities;         /* Of size_t: the candidates for min= and first=. */
    GArray *factors;            /* Of struct grow_ratio: the candidates for factor=. */
};

struct descent_seed {
    struct formula formula;
    size_t vote_count;
};

/* An endpoint of the half-open interval of biases that predict one row. */
struct bias_endpoint {
    int64_t bias;
    int64_t vote_delta; /* Positive at the start of the interval, and negative at its end. */
};

static int compare_bias_endpoints(const void *a, const void *b)
{
    const struct bias_endpoint *left = a, *right = b;
    if (left->bias != right->bias)
        return left->bias < right->bias ? -1 : 1;
    return (left->vote_delta > right->vote_delta) - (left->vote_delta < right->vote_delta);
}

/*
 * Returns `formula` with the bias that predicts the most `growth_transitions`, found by an interval
 * sweep.
 */
static struct descent_seed make_descent_seed(const GArray *growth_transitions,
                                             struct formula formula)
{
    struct bias_endpoint endpoints[2 * MAX_VOTING_ROW_COUNT];
    size_t endpoint_count = 0;
    const int64_t rounding = (int64_t)MAX(1, formula.round);
    const struct grow_ratio factor = formula.factor;
    for (size_t i = 0; i < growth_transitions->len; i++) {
        const struct transition *growth = get_transition(growth_transitions, i);
        const int64_t capacity = (int64_t)growth->after.capacity;
        if (capacity % rounding)
            continue;
        const int64_t input = (int64_t)formula_get_input(&formula, growth);
        const int64_t end = (capacity + 1) * factor.under - input * factor.over;
        const int64_t weight = 1 + (int64_t)growth->duplicate_count;
        endpoints[endpoint_count++] = (struct bias_endpoint){end - rounding * factor.under, weight};
        endpoints[endpoint_count++] = (struct bias_endpoint){end, -weight};
    }
    qsort(endpoints, endpoint_count, sizeof *endpoints, compare_bias_endpoints);

    struct descent_seed seed = {.formula = formula};
    size_t vote_count = 0;
    for (size_t i = 0; i < endpoint_count; i++) {
        vote_count += (size_t)endpoints[i].vote_delta;
        if (vote_count > seed.vote_count) {
            seed.vote_count = vote_count;
            seed.formula.bias = endpoints[i].bias;
        }
    }
    return seed;
}

static int compare_votes_descending(const void *a, const void *b)
{
    const struct descent_seed *left = a, *right = b;
    return (left->vote_count < right->vote_count) - (left->vote_count > right->vote_count);
}

/*
 * Tries each of `capacities` as first=, as min=, and as min= without first=. These keys interact
 * with bulk=, so each candidate is tried with bulk=need and with bulk=repeat.
 */
static void try_initial_capacities(struct formula_search *search, const GArray *capacities)
{
    enum { VARY_FIRST, VARY_MIN, VARY_MIN_WITHOUT_FIRST, MODE_COUNT };
    for (int mode = 0; mode < MODE_COUNT; mode++) {
        struct formula formula = search->best;
        if (mode == VARY_MIN_WITHOUT_FIRST)
            formula.first = 0;
        size_t *varied_field = mode == VARY_FIRST ? &formula.first : &formula.min;
        for (size_t i = 0; i < capacities->len; i++) {
            *varied_field = g_array_index(capacities, size_t, i);
            for (int bulk = 0; bulk < 2; bulk++) {
                formula.choices[CHOICE_BULK] = (unsigned char)bulk;
                formula_search_try_candidate(search, formula);
            }
        }
    }
}

/*
 * Tries each value of of= with each offset in [-MAX_ADDEND_OFFSET, MAX_ADDEND_OFFSET], applied to
 * the integer part of the addend and, separately, to `formula.bias`.
 */
static void try_inputs_and_addends(struct formula_search *search)
{
    struct formula formula = search->best;
    const int64_t bias = formula.bias, denominator = formula.factor.under;
    for (int input = 0; input < INPUT_COUNT; input++) {
        formula.choices[CHOICE_INPUT] = (unsigned char)input;
        for (int64_t offset = -MAX_ADDEND_OFFSET; offset <= MAX_ADDEND_OFFSET; offset++) {
            formula.bias = (bias / denominator + offset) * denominator;
            formula_search_try_candidate(search, formula);
            formula.bias = bias + offset;
            formula_search_try_candidate(search, formula);
        }
    }
}

static void try_rounding_multiples(struct formula_search *search)
{
    struct formula formula = search->best;
    for (size_t i = 0; i < G_N_ELEMENTS(rounding_candidates); i++) {
        formula.round = rounding_candidates[i];
        formula_search_try_candidate(search, formula);
    }
    if (formula_is_linear(&formula) && formula.bias > 1) { /* Tries step=N instead of add=N. */
        formula.round = (size_t)formula.bias;
        formula.bias = 0;
        formula_search_try_candidate(search, formula);
    }
}

static struct formula_search create_formula_search(const struct error_minimizer *minimizer,
                                                   struct formula start, size_t max_cost)
{
    return (struct formula_search){.transitions = minimizer->transitions,
                                   .elem_size = minimizer->elem_size,
                                   .best = start,
                                   .best_error_count = SIZE_MAX,
                                   .max_cost = max_cost};
}

/* Returns the local minimum that a coordinate descent from `start` reaches within `max_cost`. */
static struct formula find_local_minimum(const struct error_minimizer *minimizer,
                                         struct formula start, size_t max_cost)
{
    struct formula_search search = create_formula_search(minimizer, start, max_cost);
    formula_search_try_candidate(&search, start);
    size_t previous_error_count = SIZE_MAX;
    while (search.best_error_count < previous_error_count) {
        previous_error_count = search.best_error_count;
        try_initial_capacities(&search, minimizer->capacities);
        try_inputs_and_addends(&search);
        try_rounding_multiples(&search);
        formula_search_try_non_growth_keys(&search);
    }
    return search.best;
}

/*
 * Finds the lines with the most votes under the of= and round= of `variant`, and tries the local
 * minimum of each in `global_search`.
 */
static void try_descent_seeds(const struct error_minimizer *minimizer,
                              struct formula_search *global_search, struct formula variant)
{
    constexpr size_t VARIANT_COUNT = INPUT_COUNT * G_N_ELEMENTS(rounding_candidates);
    constexpr size_t MAX_SEED_COST = MAX_TOTAL_COST / 2 / (VARIANT_COUNT * SEEDS_PER_VARIANT);
    variant.min = 0;
    variant.first = 0;
    g_autoptr(GArray) seeds = g_array_new(false, false, sizeof(struct descent_seed));
    for (size_t i = 0; i < minimizer->factors->len; i++) {
        variant.factor = g_array_index(minimizer->factors, struct grow_ratio, i);
        if (variant.factor.over < variant.factor.under)
            continue;
        const struct descent_seed seed = make_descent_seed(minimizer->growth_transitions, variant);
        g_array_append_val(seeds, seed);
    }
    g_array_sort(seeds, compare_votes_descending);
    for (size_t i = 0; i < SEEDS_PER_VARIANT; i++) {
        const struct descent_seed *seed = &g_array_index(seeds, struct descent_seed, i);
        if (seed->vote_count && global_search->best_error_count)
            formula_search_try_candidate(
                global_search, find_local_minimum(minimizer, seed->formula, MAX_SEED_COST));
    }
}

/*
 * Appends `capacity` to `capacities`, unless `capacities` has MAX_CAPACITY_CANDIDATE_COUNT entries
 * or already contains `capacity`.
 */
static void add_capacity_candidate(GArray *capacities, size_t capacity)
{
    for (size_t i = 0; i < capacities->len; i++) {
        if (g_array_index(capacities, size_t, i) == capacity)
            return;
    }
    if (capacities->len < MAX_CAPACITY_CANDIDATE_COUNT)
        g_array_append_val(capacities, capacity);
}

/* Fills `growth_transitions` and `capacities` of `minimizer` from `minimizer->transitions`. */
static void collect_growth_transitions_and_capacities(const struct error_minimizer *minimizer)
{
    for (size_t capacity = 0; capacity <= MAX_UNOBSERVED_CAPACITY; capacity++)
        add_capacity_candidate(minimizer->capacities, capacity);
    for (size_t i = 0; i < minimizer->transitions->len; i++) {
        const struct transition *transition = get_transition(minimizer->transitions, i);
        const size_t capacity = transition->after.capacity;
        if (capacity == transition->before.capacity || capacity >= FIT_CAPACITY_LIMIT)
            continue;
        add_capacity_candidate(minimizer->capacities, capacity);
        if (transition_is_growth(transition) &&
            minimizer->growth_transitions->len < MAX_VOTING_ROW_COUNT)
            g_array_append_vals(minimizer->growth_transitions, transition, 1);
    }
}

struct formula minimize_formula_errors(const GArray *transitions, size_t elem_size,
                                       struct formula initial)
{
    g_autoptr(GArray) growth_transitions = g_array_new(false, false, sizeof(struct transition));
    g_autoptr(GArray) capacities = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GArray) factors = list_common_ratios(MAX_FACTOR);
    const struct error_minimizer minimizer = {.transitions = transitions,
                                              .elem_size = elem_size,
                                              .growth_transitions = growth_transitions,
                                              .capacities = capacities,
                                              .factors = factors};
    collect_growth_transitions_and_capacities(&minimizer);

    struct formula_search global_search = create_formula_search(&minimizer, initial, SIZE_MAX);
    formula_search_try_candidate(&global_search,
                                 find_local_minimum(&minimizer, initial, MAX_TOTAL_COST / 2));
    for (int input = 0; input < INPUT_COUNT; input++) {
        for (size_t i = 0; i < G_N_ELEMENTS(rounding_candidates); i++) {
            struct formula variant = global_search.best;
            variant.choices[CHOICE_INPUT] = (unsigned char)input;
            variant.round = rounding_candidates[i];
            try_descent_seeds(&minimizer, &global_search, variant);
        }
    }
    return global_search.best;
}
