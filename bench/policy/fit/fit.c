/* Derives candidate formulas from the rows that grow an array, and scores each on all the rows. */
#include "policy/fit/fit.h"

#include "policy/fit/line.h"
#include "policy/fit/minimize.h"
#include "policy/fit/search.h"

#include <math.h>

constexpr int MAX_POINT_COUNT = 400;
constexpr int START_INDEX_COUNT = 6;
constexpr int MAX_SEARCHED_INITIAL_CAPACITY = 128;
constexpr int MAX_SEARCHED_DIVISOR = 64;
constexpr int MAX_SEARCHED_FACTOR = 4;
constexpr int MAX_STAGE_COST = 1 << 26;

/*
 * Classes of transitions that increase the capacity, in descending order of reliability for a fit.
 */
enum growth_class {
    GROWTH_SINGLE_STEP, /* The new size is the old capacity + 1: exactly one resize. */
    GROWTH_BULK,        /* An extend or a repeat, whose required size may set the capacity. */
    GROWTH_MULTI_STEP,  /* Any other transition, which may contain several resizes. */
};

struct formula_fitter {
    struct formula_search search;
    /* Of struct transition: the capacity increases, sorted by compare_growth_transitions(). */
    GArray *growth_transitions;
    size_t min_capacity;         /* The smallest capacity after any growth transition. */
    size_t min_initial_capacity; /* The smallest capacity after a transition from capacity 0. */
};

static enum growth_class classify_growth_transition(const struct transition *growth)
{
    if (growth->after.size == growth->before.capacity + 1)
        return GROWTH_SINGLE_STEP;
    return growth->op == GROW_OP_EXTEND || growth->op == GROW_OP_REPEAT ? GROWTH_BULK
                                                                        : GROWTH_MULTI_STEP;
}

/*
 * Orders the transitions `a` and `b` by ascending enum growth_class, and then by descending new
 * capacity.
 */
static int compare_growth_transitions(const void *a, const void *b)
{
    const struct transition *left = a, *right = b;
    const int class_order =
        (int)classify_growth_transition(left) - (int)classify_growth_transition(right);
    if (class_order)
        return class_order;
    return (left->after.capacity < right->after.capacity) -
           (left->after.capacity > right->after.capacity);
}

/*
 * Sets `growth_transitions`, `min_capacity` and `min_initial_capacity` of `fitter` from
 * `fitter->search.transitions`.
 */
static void collect_growth_transitions(struct formula_fitter *fitter)
{
    for (size_t i = 0; i < fitter->search.transitions->len; i++) {
        const struct transition *transition = get_transition(fitter->search.transitions, i);
        if (!transition_is_growth(transition))
            continue;
        g_array_append_vals(fitter->growth_transitions, transition, 1);
        const size_t capacity = transition->after.capacity;
        if (!fitter->min_capacity || capacity < fitter->min_capacity)
            fitter->min_capacity = capacity;
        if (!transition->before.capacity &&
            (!fitter->min_initial_capacity || capacity < fitter->min_initial_capacity))
            fitter->min_initial_capacity = capacity;
    }
    g_array_sort(fitter->growth_transitions, compare_growth_transitions);
}

/* Tries `formula` with each value of bulk=, combined with min=, with first= and with neither. */
static void try_bulk_and_initial_capacity_variants(struct formula_fitter *fitter,
                                                   struct formula formula)
{
    const struct {
        size_t min, first;
    } variants[] = {{}, {.min = fitter->min_capacity}, {.first = fitter->min_initial_capacity}};
    for (int bulk = 0; bulk < 2; bulk++) {
        formula.choices[CHOICE_BULK] = (unsigned char)bulk;
        for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
            formula.min = variants[i].min;
            formula.first = variants[i].first;
            formula_search_try_candidate(&fitter->search, formula);
        }
    }
}

/*
 * Returns a new array of struct line_point that holds up to MAX_POINT_COUNT rows of
 * `fitter->growth_transitions`, converted with the of= and round= values of `formula`.
 */
static GArray *make_line_points(const struct formula_fitter *fitter, const struct formula *formula)
{
    GArray *points = g_array_new(false, false, sizeof(struct line_point));
    const size_t rounding = MAX(1, formula->round);
    for (size_t i = 0; i < fitter->growth_transitions->len && points->len < MAX_POINT_COUNT; i++) {
        const struct transition *growth = get_transition(fitter->growth_transitions, i);
        const size_t old_capacity = growth->before.capacity, new_capacity = growth->after.capacity;
        if (!old_capacity || new_capacity >= FIT_CAPACITY_LIMIT)
            continue;
        const size_t need = growth->round_count == 1 ? growth->after.size : old_capacity + 1;
        /*
         * If `need` or `min_capacity` may have determined `new_capacity`, then `new_capacity` is
         * only an upper bound on the result of the formula.
         */
        const bool is_clamped =
            new_capacity <= MAX(fitter->min_capacity, grow_round_up(need, rounding));
        const struct line_point point = {.input = formula_get_input(formula, growth),
                                         .min_output = is_clamped ? 0 : new_capacity - rounding + 1,
                                         .max_output = new_capacity};
        g_array_append_val(points, point);
    }
    return points;
}

/*
 * Tries `formula` with its addend increased by each integer below MIN(`formula.round`,
 * INCREMENT_LIMIT). Rounding can give these addends equal results for growth transitions but
 * different results for shrink transitions.
 */
static void try_larger_addends(struct formula_fitter *fitter, struct formula formula)
{
    constexpr size_t INCREMENT_LIMIT = 8;
    for (size_t increment = 1; increment < MIN(formula.round, INCREMENT_LIMIT); increment++) {
        formula.bias += formula.factor.under;
        try_bulk_and_initial_capacity_variants(fitter, formula);
    }
}

/*
 * Tries `formula` with fitted factors and addends. fit_line() always accepts its first points,
 * which may be outliers, so `start_index` takes START_INDEX_COUNT consecutive values and then
 * START_INDEX_COUNT evenly spaced values.
 */
static void try_fitted_lines(struct formula_fitter *fitter, struct formula formula)
{
    const struct formula_search *search = &fitter->search;
    g_autoptr(GArray) points = make_line_points(fitter, &formula);
    for (size_t attempt = 0; attempt < 2 * START_INDEX_COUNT; attempt++) {
        if (search->cost > search->max_cost || (attempt && !search->best_error_count))
            return;
        const size_t start_index =
            attempt < START_INDEX_COUNT
                ? attempt
                : (attempt - START_INDEX_COUNT) * points->len / START_INDEX_COUNT;
        fit_line(points, start_index, true, &formula);
        try_bulk_and_initial_capacity_variants(fitter, formula);
        fit_line(points, start_index, false, &formula);
        try_bulk_and_initial_capacity_variants(fitter, formula);
        if (attempt == 0 && formula.shrink.over)
            try_larger_addends(fitter, formula);
    }
}

/* Tries `formula` with round=`rounding`: unchanged, and with lines fitted to each kind of input. */
static void try_rounding_multiple(struct formula_fitter *fitter, struct formula formula,
                                  size_t rounding)
{
    formula.round = rounding > 1 ? rounding : 0;
    try_bulk_and_initial_capacity_variants(fitter, formula);
    for (int input = 0; input < INPUT_COUNT; input++) {
        formula.choices[CHOICE_INPUT] = (unsigned char)input;
        try_fitted_lines(fitter, formula);
    }
}

static void try_common_growth_factors(struct formula_fitter *fitter, struct formula formula)
{
    g_autoptr(GArray) factors = list_common_ratios(MAX_SEARCHED_FACTOR);
    for (size_t i = 0; i < factors->len; i++) {
        formula.factor = g_array_index(factors, struct grow_ratio, i);
        if (formula.factor.over > formula.factor.under)
            try_bulk_and_initial_capacity_variants(fitter, formula);
    }
}

/*
 * Returns the GCD of the capacities above `fitter->min_capacity` in `fitter->growth_transitions`,
 * excluding GROWTH_BULK transitions and transitions from capacity 0. Returns `fitter->min_capacity`
 * if no transition remains.
 */
static size_t compute_capacity_gcd(const struct formula_fitter *fitter)
{
    size_t gcd = 0;
    for (size_t i = 0; i < fitter->growth_transitions->len; i++) {
        const struct transition *growth = get_transition(fitter->growth_transitions, i);
        if (classify_growth_transition(growth) != GROWTH_BULK && growth->before.capacity &&
            growth->after.capacity > fitter->min_capacity)
            gcd = compute_gcd(gcd, growth->after.capacity);
    }
    return gcd ? gcd : fitter->min_capacity;
}

/*
 * Searches for new values of the formula keys that control growth. Preserves the keys of
 * `fitter->search.best` that control the other ops.
 */
static void fit_growth_keys(struct formula_fitter *fitter)
{
    struct formula_search *search = &fitter->search;
    struct formula base = search->best;
    base.factor = (struct grow_ratio){1, 1};
    base.bias = 0;
    base.round = 0;
    base.choices[CHOICE_INPUT] = INPUT_CAPACITY;
    const size_t gcd = grow_max(1, compute_capacity_gcd(fitter));

    /*
     * Tries `constant_step` first, because the rows of a linear policy also fit factors near 1,
     * whose simulation needs many resizes.
     */
    search->cost = 0;
    struct formula constant_step = base;
    constant_step.round = gcd > 1 ? gcd : 0;
    try_bulk_and_initial_capacity_variants(fitter, constant_step);
    for (size_t divisor = 1; divisor <= MAX_SEARCHED_DIVISOR; divisor++) {
        if (gcd % divisor)
            continue;
        try_rounding_multiple(fitter, base, divisor);
        if (gcd / divisor > MAX_SEARCHED_DIVISOR)
            try_rounding_multiple(fitter, base, gcd / divisor);
    }

    /* If every row contains several resizes, no line fits. Fall back to enumerating factors. */
    search->cost = 0;
    if (search->best_error_count && search->scores_additions_only)
        try_common_growth_factors(fitter, base);
}

/*
 * Tries each fraction within 0.001 of `search->best.factor` as the factor, with the addend rounded
 * to an integer.
 */
static void refine_growth_factor(struct formula_search *search)
{
    constexpr uint32_t MAX_DENOMINATOR = 1000;
    struct formula formula = search->best;
    const double factor = (double)formula.factor.over / formula.factor.under;
    const double addend = (double)formula.bias / formula.factor.under;
    if (factor <= 1)
        return;
    for (uint32_t denominator = 1; search->best_error_count && denominator <= MAX_DENOMINATOR;
         denominator++) {
        const uint32_t numerator = (uint32_t)lround(factor * denominator);
        formula.factor = (struct grow_ratio){numerator, denominator};
        formula.bias = lround(addend) * denominator;
        if (numerator > denominator && compute_gcd(numerator, denominator) == 1 &&
            fabs(numerator - factor * denominator) < 0.001 * denominator)
            formula_search_try_candidate(search, formula);
    }
}

/* Tries each integer addend within MAX_OFFSET of the addend of `search->best`. */
static void refine_addend(struct formula_search *search)
{
    constexpr int MAX_OFFSET = 32;
    struct formula formula = search->best;
    const int64_t addend = formula.bias / formula.factor.under;
    for (int64_t offset = -MAX_OFFSET; search->best_error_count && offset <= MAX_OFFSET; offset++) {
        formula.bias = (addend + offset) * formula.factor.under;
        formula_search_try_candidate(search, formula);
    }
}

/* Tries each capacity up to `max_capacity` as min= and as first=. */
static void refine_initial_capacity(struct formula_search *search, size_t max_capacity)
{
    struct formula formula = search->best;
    for (size_t capacity = 0; search->best_error_count && capacity <= max_capacity; capacity++) {
        formula.min = capacity;
        formula.first = 0;
        formula_search_try_candidate(search, formula);
        formula.min = 0;
        formula.first = capacity;
        formula_search_try_candidate(search, formula);
    }
}

/*
 * Searches the neighborhood of `fitter->search.best`. GROWTH_SINGLE_STEP transitions constrain the
 * factor and the addend only to a range, which GROWTH_MULTI_STEP and shrink transitions can narrow.
 */
static void refine_best_formula(struct formula_fitter *fitter)
{
    const size_t observed_capacity = MAX(fitter->min_capacity, fitter->min_initial_capacity);
    fitter->search.cost = 0;
    refine_growth_factor(&fitter->search);
    refine_addend(&fitter->search);
    refine_initial_capacity(&fitter->search, MIN(observed_capacity, MAX_SEARCHED_INITIAL_CAPACITY));
}

/* Fits a formula to `transitions`, and returns the final state of the search. */
static struct formula_search run_formula_search(const GArray *transitions, size_t elem_size,
                                                size_t max_cost)
{
    constexpr int MAX_PASS_COUNT = 3;
    g_autoptr(GArray) growth_transitions = g_array_new(false, false, sizeof(struct transition));
    struct formula_fitter fitter = {.search = {.transitions = transitions,
                                               .elem_size = elem_size,
                                               .scores_additions_only = true,
                                               .best = {.factor = {1, 1}, .shrink = {0, 1}},
                                               .best_error_count = SIZE_MAX,
                                               .max_cost = max_cost},
                                    .growth_transitions = growth_transitions};
    struct formula_search *search = &fitter.search;
    collect_growth_transitions(&fitter);
    fit_growth_keys(&fitter);
    refine_best_formula(&fitter);

    /*
     * Scores every op, because shrink transitions can distinguish formulas that predict the same
     * growth transitions.
     */
    search->scores_additions_only = false;
    search->best_error_count = SIZE_MAX;
    search->cost = 0;
    formula_search_try_candidate(search, search->best);
    size_t previous_error_count = SIZE_MAX;
    for (int pass = 0; pass < MAX_PASS_COUNT; pass++) {
        if (!search->best_error_count || search->best_error_count >= previous_error_count)
            break;
        previous_error_count = search->best_error_count;
        search->cost = 0;
        formula_search_try_non_growth_keys(search);
        if (search->best_error_count)
            fit_growth_keys(&fitter);
        refine_best_formula(&fitter);
    }
    return *search;
}

struct formula fit_formula_to_transitions(const GArray *transitions, size_t elem_size,
                                          size_t max_cost)
{
    return run_formula_search(transitions, elem_size, max_cost).best;
}

/*
 * A transition_predicate that returns whether `search->best` mispredicts `transition`. `user_data`
 * is `search`, a struct formula_search.
 */
static bool is_transition_mispredicted(const struct transition *transition, const void *user_data)
{
    const struct formula_search *search = user_data;
    struct formula formula = search->best;
    return !formula_predicts_transition(&formula, search->elem_size, transition, &(size_t){});
}

char *fit_policy_to_trace(const struct workload *trace, size_t elem_size, GError **error)
{
    constexpr int MAX_REFIT_COUNT = 3;
    g_autoptr(GArray) sample = g_array_new(false, false, sizeof(struct transition));
    if (!transitions_add_sample(sample, trace, nullptr, nullptr, error))
        return nullptr;
    struct formula_search search = run_formula_search(sample, elem_size, MAX_STAGE_COST);

    /* `search.best` may fit `sample` but not all of `trace`. Add its counterexamples, and refit. */
    for (int i = 0; i < MAX_REFIT_COUNT && !search.best_error_count; i++) {
        const size_t old_sample_size = sample->len;
        if (!transitions_add_sample(sample, trace, is_transition_mispredicted, &search, error))
            return nullptr;
        if (sample->len == old_sample_size)
            return formula_format_spec(&search.best);
        search = run_formula_search(sample, elem_size, MAX_STAGE_COST);
    }

    /*
     * `sample` omits duplicate rows, but the mismatch count includes duplicates, so the
     * minimization uses a sample weighted by `duplicate_count`.
     */
    g_autoptr(GArray) weighted_sample = g_array_new(false, false, sizeof(struct transition));
    if (!transitions_add_weighted_sample(weighted_sample, trace, error))
        return nullptr;
    const struct formula best = minimize_formula_errors(weighted_sample, elem_size, search.best);
    return formula_format_spec(&best);
}
