#include "policy/fit/search.h"

#include "model/model.h"

#include <string.h>

constexpr int MAX_ITERATIONS_PER_TRANSITION = 1 << 12;

bool formula_predicts_transition(struct formula *formula, size_t elem_size,
                                 const struct transition *transition, size_t *cost)
{
    const struct array_extent before = transition->before;
    const struct grow_array_config config = {
        .policy = formula_init_policy(formula), .elem_size = elem_size, .layout = GROW_LAYOUT_FLAT};
    struct grow_model model = {.config = config,
                               .totals = {.size = before.size, .capacity = before.capacity},
                               .max_iterations = MAX_ITERATIONS_PER_TRANSITION};
    struct grow_state state = grow_make_state(&config, before.size, before.capacity);
    const struct grow_round_ops round_ops = {.operation_count = 1,
                                             .operations = {{.op = (enum grow_op)transition->op,
                                                             .index = transition->index,
                                                             .count = transition->count}}};
    const enum grow_status status =
        grow_model_run(&model, &state, &round_ops, transition->round_count, 1);
    *cost += 1 + (size_t)MIN(model.totals.sums[GROW_SUM_RESIZES], MAX_ITERATIONS_PER_TRANSITION);
    return status == GROW_OK && state.capacity == transition->after.capacity;
}

size_t formula_get_input(const struct formula *formula, const struct transition *transition)
{
    const size_t capacity = transition->before.capacity;
    const bool is_single_op = transition->round_count == 1;
    const size_t inputs[INPUT_COUNT] = {
        [INPUT_CAPACITY] = capacity,
        [INPUT_NEED] = is_single_op ? transition->after.size : capacity + 1,
        [INPUT_SIZE] = is_single_op ? transition->before.size : capacity};
    return inputs[formula->choices[CHOICE_INPUT]];
}

/*
 * Returns the length of the spec of `formula`, plus 2 if `formula->bias` is nonzero, so that the
 * search prefers step=8 to add=8.
 */
static size_t compute_formula_complexity(const struct formula *formula)
{
    g_autofree char *spec = formula_format_spec(formula);
    return strlen(spec) + (formula->bias ? 2 : 0);
}

/*
 * Returns the number of rows of `search->transitions` that `formula` mispredicts, or SIZE_MAX if no
 * spec can represent `formula`. Stops counting above `search->best_error_count`.
 */
static size_t count_mispredicted_rows(struct formula_search *search, struct formula *formula)
{
    if (!formula_get_addend(formula, &(struct grow_ratio){}))
        return SIZE_MAX;
    size_t error_count = 0;
    for (size_t i = 0; i < search->transitions->len && error_count <= search->best_error_count;
         i++) {
        const struct transition *transition = get_transition(search->transitions, i);
        if (search->scores_additions_only && !grow_op_adds((enum grow_op)transition->op))
            continue;
        if (!formula_predicts_transition(formula, search->elem_size, transition, &search->cost))
            error_count += 1 + transition->duplicate_count;
    }
    return error_count;
}

void formula_search_try_candidate(struct formula_search *search, struct formula formula)
{
    if (search->cost > search->max_cost)
        return;
    const size_t error_count = count_mispredicted_rows(search, &formula);
    if (error_count < search->best_error_count ||
        (error_count == search->best_error_count &&
         compute_formula_complexity(&formula) < compute_formula_complexity(&search->best))) {
        search->best = formula;
        search->best_error_count = error_count;
    }
}

GArray *list_common_ratios(uint32_t max_ratio)
{
    static const uint32_t denominators[] = {1,  2,  3,  4,  5,  6,  7,  8,  9,
                                            10, 12, 16, 20, 25, 32, 50, 100};
    GArray *ratios = g_array_new(false, false, sizeof(struct grow_ratio));
    for (size_t i = 0; i < G_N_ELEMENTS(denominators); i++) {
        for (uint32_t numerator = 1; numerator <= max_ratio * denominators[i]; numerator++) {
            const struct grow_ratio ratio = {numerator, denominators[i]};
            if (compute_gcd(numerator, denominators[i]) == 1)
                g_array_append_val(ratios, ratio);
        }
    }
    return ratios;
}

static bool has_shrink_transition(const GArray *transitions)
{
    for (size_t i = 0; i < transitions->len; i++) {
        const struct transition *transition = get_transition(transitions, i);
        if (grow_op_removes((enum grow_op)transition->op) &&
            transition->after.capacity < transition->before.capacity)
            return true;
    }
    return false;
}

/* Tries `search->best` with each combination of shrink=, shrink_when= and shrink_to=. */
static void try_shrink_keys(struct formula_search *search)
{
    struct formula formula = search->best;
    g_autoptr(GArray) thresholds = list_common_ratios(1);
    for (size_t i = 0; i < thresholds->len; i++) {
        formula.shrink = g_array_index(thresholds, struct grow_ratio, i);
        for (int comparison = 0; comparison < 2; comparison++) {
            for (int target = 0; target < SHRINK_TO_COUNT; target++) {
                formula.choices[CHOICE_SHRINK_WHEN] = (unsigned char)comparison;
                formula.choices[CHOICE_SHRINK_TO] = (unsigned char)target;
                formula_search_try_candidate(search, formula);
            }
        }
    }
}

void formula_search_try_non_growth_keys(struct formula_search *search)
{
    for (size_t choice = CHOICE_RESERVE; choice <= CHOICE_CLEAR; choice++) {
        struct formula formula = search->best;
        formula.choices[choice] ^= 1;
        formula_search_try_candidate(search, formula);
    }
    if (search->best_error_count && has_shrink_transition(search->transitions))
        try_shrink_keys(search);
}
