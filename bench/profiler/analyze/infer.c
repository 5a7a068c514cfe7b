#include "profiler/analyze/infer.h"

#include "policy/fit/fit.h"
#include "policy/fit/transitions.h"
#include "profiler/analyze/element_size.h"

#include <math.h>
#include <string.h>

/*
 * Every element size up to this value is a candidate. The only larger candidate is the GCD of all
 * block sizes.
 */
constexpr int MAX_ENUMERATED_ELEM_SIZE = 512;

/*
 * Terms of a candidate's log prior, as natural logarithms. The penalty of a class of policies
 * increases with the number of policies in the class.
 */
constexpr double HINTED_POLICY_PENALTY = 0.5;
constexpr double GENERIC_POLICY_PENALTY = 2;
constexpr double UNHINTED_RUNTIME_PENALTY = 5;
constexpr double COMMON_FORMULA_PENALTY = 3.5;
constexpr double FREE_PARAMETER_PENALTY = 1;
constexpr double FITTED_FORMULA_PENALTY = 8;
constexpr double SHARED_POLICY_BONUS = 0.25;

/* Terms of a candidate's log-likelihood, as natural logarithms. */
constexpr double INITIAL_CAPACITY_BONUS = 4;
constexpr double SHRINK_MATCH_BONUS = 1;
constexpr double BULK_OP_PENALTY = 0.3; /* The penalty for a resize that requires a bulk op. */
constexpr double CONTRADICTION_PENALTY = 3;

struct policy_search {
    const struct call_site_observations *observations;
    struct inferred_policy best_policy;
    double best_score;
};

/* An observed resize, in elements. */
struct capacity_change {
    size_t old_capacity, new_capacity;
};

struct grow_array_config inferred_policy_get_config(struct inferred_policy *policy)
{
    return (struct grow_array_config){
        .policy = policy->builtin ? policy->builtin : formula_init_policy(&policy->formula),
        .elem_size = policy->elem_size,
        .layout = GROW_LAYOUT_FLAT};
}

char *inferred_policy_format_spec(const struct inferred_policy *policy)
{
    return policy->builtin ? g_strdup(policy->builtin->name)
                           : formula_format_spec(&policy->formula);
}

static struct capacity_change convert_resize_to_capacities(const struct inferred_policy *policy,
                                                           const struct observed_resize *resize)
{
    return (struct capacity_change){
        inferred_policy_get_capacity(policy, resize->old_bytes, resize->old_slack_bytes),
        inferred_policy_get_capacity(policy, resize->new_bytes, resize->new_slack_bytes)};
}

/*
 * Returns the capacity after pops cross the shrink threshold of `config->policy` for `capacity`.
 * Returns `capacity` if the policy has no shrink threshold.
 */
static size_t predict_shrink_capacity(const struct grow_array_config *config, size_t capacity)
{
    const size_t size =
        grow_get_policy_shrink_threshold(config->policy, capacity, config->elem_size);
    if (!size)
        return capacity;
    const struct grow_request request = {.op = GROW_OP_POP,
                                         .has_buffer = true,
                                         .size = size,
                                         .need = size - 1,
                                         .capacity = capacity,
                                         .elem_size = config->elem_size};
    return config->policy->capacity(config->policy, &request);
}

/* Returns the negative log-likelihood that a random growth is by exactly `step_bytes`. */
static double
compute_step_negative_log_likelihood(const struct call_site_observations *observations,
                                     size_t step_bytes)
{
    return 1 + log1p((double)step_bytes / (double)observations->size_gcd);
}

static double score_initial_capacity(size_t predicted_capacity, size_t observed_capacity)
{
    if (predicted_capacity == observed_capacity)
        return INITIAL_CAPACITY_BONUS;
    return predicted_capacity > observed_capacity ? -CONTRADICTION_PENALTY : 0;
}

/* Sets the `likelihood_score` and the `explained_fraction` of `policy`. */
static void compute_policy_likelihood(const struct call_site_observations *observations,
                                      struct inferred_policy *policy)
{
    const struct grow_array_config config = inferred_policy_get_config(policy);
    double score = 0, initial_score = 0, growth_count = 0, explained_count = 0;
    for (size_t i = 0; i < observations->resizes->len; i++) {
        const struct observed_resize *resize = observations_get_resize(observations, i);
        const struct capacity_change change = convert_resize_to_capacities(policy, resize);
        const bool is_growth = change.new_capacity > change.old_capacity;
        const size_t predicted_capacity =
            is_growth ? grow_compute_next_capacity(&config, change.old_capacity)
                      : predict_shrink_capacity(&config, change.old_capacity);
        const bool is_match = predicted_capacity == change.new_capacity;

        if (!resize->old_bytes) {
            initial_score = score_initial_capacity(predicted_capacity, change.new_capacity);
        } else if (!is_growth) {
            if (change.new_capacity)
                score += is_match ? SHRINK_MATCH_BONUS : -BULK_OP_PENALTY;
        } else if (is_match) {
            score += compute_step_negative_log_likelihood(observations,
                                                          resize->new_bytes - resize->old_bytes);
            growth_count += resize->count;
            explained_count += resize->count;
        } else {
            score -=
                predicted_capacity < change.new_capacity ? BULK_OP_PENALTY : CONTRADICTION_PENALTY;
            growth_count += resize->count;
        }
    }
    if (observations->policy_sets_initial_capacity && (explained_count > 0 || initial_score < 0))
        score += initial_score;
    policy->likelihood_score = score;
    policy->explained_fraction = growth_count > 0 ? explained_count / growth_count : 0;
}

/*
 * Stores `candidate` as `search->best_policy` if its `likelihood_score` plus `log_prior` exceeds
 * `search->best_score`.
 */
static void evaluate_candidate_policy(struct policy_search *search,
                                      struct inferred_policy candidate, double log_prior)
{
    candidate.uses_slack = search->observations->uses_slack;
    compute_policy_likelihood(search->observations, &candidate);
    if (candidate.likelihood_score + log_prior > search->best_score) {
        search->best_policy = candidate;
        search->best_score = candidate.likelihood_score + log_prior;
    }
}

/*
 * Returns the length of `policy_name` without hyphens if that string occurs in `name_hints`.
 * Otherwise returns 0.
 */
static size_t get_name_hint_match_length(const char *name_hints, const char *policy_name)
{
    constexpr int MIN_NAME_LENGTH = 3;
    constexpr int MIN_SUFFIX_MATCH_LENGTH = 7;
    char name[32] = "";
    size_t length = 0;
    for (const char *cursor = policy_name; *cursor && length + 1 < sizeof name; cursor++) {
        if (*cursor != '-')
            name[length++] = *cursor;
    }
    /*
     * A name of MIN_SUFFIX_MATCH_LENGTH or more characters also matches without its first letter.
     * For example, "cpython" matches "python".
     */
    const char *pattern = length >= MIN_SUFFIX_MATCH_LENGTH ? name + 1 : name;
    return length >= MIN_NAME_LENGTH && strstr(name_hints, pattern) ? length : 0;
}

static double get_unhinted_log_prior(const struct grow_policy *policy)
{
    if (policy->stride == 1) /* Exact fit is consistent with any growth, so it has no penalty. */
        return 0;
    /*
     * A language runtime's policy that is absent from `name_hints` has a lower prior than a common
     * formula, because it may differ from the program's policy at sizes that were not observed.
     */
    return policy->evidence ? -UNHINTED_RUNTIME_PENALTY : -GENERIC_POLICY_PENALTY;
}

static double compute_builtin_log_prior(const struct call_site_observations *observations,
                                        struct inferred_policy candidate)
{
    const size_t match_length =
        get_name_hint_match_length(observations->name_hints, candidate.builtin->name);
    if (!match_length)
        return get_unhinted_log_prior(candidate.builtin);
    /*
     * If the call site is in the runtime's standard library, the initial capacity constrains the
     * element size.
     */
    compute_policy_likelihood(observations, &candidate);
    const bool is_runtime_code =
        candidate.explained_fraction > 0 && observations->is_standard_library;
    const double tiebreaker = (double)match_length / 100; /* Prefers the longer name. */
    return (is_runtime_code ? INITIAL_CAPACITY_BONUS : 0) + tiebreaker - HINTED_POLICY_PENALTY;
}

static void evaluate_builtin_policies(struct policy_search *search, size_t elem_size,
                                      double size_score)
{
    for (size_t i = 0; grow_policy_at(i); i++) {
        const struct inferred_policy candidate = {.elem_size = elem_size,
                                                  .builtin = grow_policy_at(i)};
        evaluate_candidate_policy(search, candidate,
                                  size_score +
                                      compute_builtin_log_prior(search->observations, candidate));
    }
}

/* The most frequent first allocation and growth, in elements. A field is 0 if there is none. */
struct typical_resizes {
    size_t initial_capacity;
    size_t old_capacity;
    size_t growth_step;
};

static struct typical_resizes
find_typical_resizes(const struct call_site_observations *observations, size_t elem_size)
{
    struct typical_resizes typical = {};
    /*
     * `resizes` is in descending order of `count`, so in a reverse iteration the most frequent
     * resize is the last to write `typical`.
     */
    for (size_t i = observations->resizes->len; i--;) {
        const struct observed_resize *resize = observations_get_resize(observations, i);
        if (resize->new_bytes <= resize->old_bytes)
            continue;
        if (resize->old_bytes) {
            typical.old_capacity = resize->old_bytes / elem_size;
            typical.growth_step = (resize->new_bytes - resize->old_bytes) / elem_size;
        } else {
            const size_t slack_bytes = observations->uses_slack ? resize->new_slack_bytes : 0;
            typical.initial_capacity = (resize->new_bytes + slack_bytes) / elem_size;
        }
    }
    return typical;
}

/* Calls evaluate_candidate_policy for `formula`, with its `shrink` threshold set to 0. */
static void evaluate_candidate_formula(struct policy_search *search, size_t elem_size,
                                       struct formula formula, double log_prior)
{
    formula.shrink = (struct grow_ratio){0, 1};
    evaluate_candidate_policy(
        search, (struct inferred_policy){.elem_size = elem_size, .formula = formula}, log_prior);
}

/*
 * Evaluates, as candidates for `elem_size`, the geometric and linear formulas that are common in
 * custom dynamic arrays.
 */
static void evaluate_common_formulas(struct policy_search *search, size_t elem_size,
                                     double size_score)
{
    constexpr int MAX_HEADER_ELEMENTS = 64;
    /* In descending order of prior probability. */
    static const struct {
        struct grow_ratio factor;
        int64_t bias;
    } geometric_formulas[] = {{{2, 1}, 0}, {{3, 2}, 0}, {{2, 1}, 1}, {{2, 1}, -1},
                              {{3, 2}, 2}, {{4, 1}, 0}, {{5, 4}, 0}};
    const struct typical_resizes typical = find_typical_resizes(search->observations, elem_size);
    const size_t initial_capacity = typical.initial_capacity, step = typical.growth_step;
    const double log_prior = size_score - COMMON_FORMULA_PENALTY;
    for (size_t i = 0; i < G_N_ELEMENTS(geometric_formulas); i++) {
        const struct formula formula = {.factor = geometric_formulas[i].factor,
                                        .bias = geometric_formulas[i].bias,
                                        .min = initial_capacity};
        evaluate_candidate_formula(search, elem_size, formula, log_prior - (double)i / 4);
    }

    /*
     * The next two formulas derive a parameter from one observed growth. `step_penalty` cancels
     * that growth's contribution to the likelihood.
     */
    const double step_penalty =
        compute_step_negative_log_likelihood(search->observations, step * elem_size);

    /*
     * If the block includes a header, a doubling policy is observed as a factor of 2 with a
     * negative `bias`.
     */
    const int64_t bias = (int64_t)step - (int64_t)typical.old_capacity;
    if (bias < -1 && bias >= -MAX_HEADER_ELEMENTS)
        evaluate_candidate_formula(
            search, elem_size,
            (struct formula){.factor = {2, 1}, .bias = bias, .min = initial_capacity},
            log_prior - FREE_PARAMETER_PENALTY - step_penalty);

    const bool starts_at_step = initial_capacity == step;
    struct formula linear = {.factor = {1, 1}, .first = starts_at_step ? 0 : initial_capacity};
    if (step > 1 && initial_capacity % step == 0)
        linear.round = step;
    else
        linear.bias = (int64_t)MIN(step, UINT32_MAX);
    evaluate_candidate_formula(search, elem_size, linear,
                               log_prior - FREE_PARAMETER_PENALTY -
                                   (starts_at_step ? 0 : step_penalty));
}

static void evaluate_fitted_formula(struct policy_search *search, size_t elem_size)
{
    constexpr int MIN_GROWTH_COUNT = 3;
    constexpr int MAX_FIT_EVALUATIONS = 1 << 15;
    const struct call_site_observations *observations = search->observations;
    struct inferred_policy candidate = {.elem_size = elem_size,
                                        .uses_slack = observations->uses_slack};
    g_autoptr(GArray) transitions = g_array_new(false, false, sizeof(struct transition));
    size_t growth_count = 0, initial_capacity = 0;
    for (size_t i = 0; i < observations->resizes->len; i++) {
        const struct capacity_change change =
            convert_resize_to_capacities(&candidate, observations_get_resize(observations, i));
        if (!change.old_capacity)
            initial_capacity = change.new_capacity;
        if (change.new_capacity <= change.old_capacity)
            continue;
        growth_count += change.old_capacity > 0;
        const struct transition transition = {
            .op = GROW_OP_APPEND,
            .round_count = 1,
            .count = 1,
            .before = {.size = change.old_capacity, .capacity = change.old_capacity},
            .after = {.size = change.old_capacity + 1, .capacity = change.new_capacity}};
        g_array_append_val(transitions, transition);
    }
    if (growth_count < MIN_GROWTH_COUNT)
        return;

    candidate.formula = fit_formula_to_transitions(transitions, elem_size, MAX_FIT_EVALUATIONS);
    /* The fit may reach MAX_FIT_EVALUATIONS before it finds `initial_capacity`. */
    const struct grow_array_config config = inferred_policy_get_config(&candidate);
    if (observations->policy_sets_initial_capacity &&
        grow_compute_next_capacity(&config, 0) < initial_capacity)
        candidate.formula.first = initial_capacity;
    evaluate_candidate_policy(search, candidate,
                              element_size_compute_score(observations, elem_size) -
                                  FITTED_FORMULA_PENALTY - 2 * log(candidate.formula.factor.under));
}

static void evaluate_shared_policy(struct policy_search *search,
                                   const struct inferred_policy *policy)
{
    const struct call_site_observations *observations = search->observations;
    const bool is_credible = policy->likelihood_score > FITTED_FORMULA_PENALTY &&
                             policy->explained_fraction >= MIN_EXPLAINED_FRACTION;
    if (is_credible && element_size_is_feasible(observations, policy->elem_size))
        evaluate_candidate_policy(search, *policy,
                                  element_size_compute_score(observations, policy->elem_size) +
                                      SHARED_POLICY_BONUS);
}

/*
 * Evaluates the built-in policies and the common formulas with each feasible element size. Returns
 * the element size with the highest policy-independent score.
 */
static size_t search_element_sizes(struct policy_search *search)
{
    const struct call_site_observations *observations = search->observations;
    const size_t max_size = MAX(MAX_ENUMERATED_ELEM_SIZE + 1,
                                compute_gcd(observations->size_gcd, observations->min_block_bytes));
    size_t best_size = 1;
    double best_size_score = -INFINITY;
    for (size_t i = 1; i <= MAX_ENUMERATED_ELEM_SIZE + 1; i++) {
        const size_t elem_size = i <= MAX_ENUMERATED_ELEM_SIZE ? i : max_size;
        if (!element_size_is_feasible(observations, elem_size))
            continue;
        const double size_score = element_size_compute_score(observations, elem_size);
        evaluate_builtin_policies(search, elem_size, size_score);
        evaluate_common_formulas(search, elem_size, size_score);
        if (size_score > best_size_score) {
            best_size = elem_size;
            best_size_score = size_score;
        }
    }
    return best_size;
}

struct inferred_policy infer_policy(const struct call_site_observations *observations,
                                    const struct inferred_policy *shared_policy, bool allows_fit)
{
    struct policy_search search = {
        .observations = observations, .best_policy.elem_size = 1, .best_score = -INFINITY};
    struct inferred_policy *best = &search.best_policy;
    const size_t likeliest_elem_size = search_element_sizes(&search);
    if (shared_policy)
        evaluate_shared_policy(&search, shared_policy);
    if (allows_fit && (best->explained_fraction < 1 || best->elem_size != likeliest_elem_size))
        evaluate_fitted_formula(&search, likeliest_elem_size);
    best->header_bytes =
        observations->uses_slack ? 0 : observations->min_block_bytes % best->elem_size;
    best->headroom = observations->headroom_bytes / best->elem_size;
    return *best;
}
