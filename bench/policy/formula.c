#include "policy/formula.h"

#include <stdlib.h>

constexpr int MAX_GROWTH_ITERATIONS = 1 << 16;

const struct formula_choice_names formula_choice_names[CHOICE_COUNT] = {
    [CHOICE_INPUT] = {"of", {"cap", "need", "size"}},
    [CHOICE_BULK] = {"bulk", {"need", "repeat"}},
    [CHOICE_RESERVE] = {"reserve", {"exact", "grow"}},
    [CHOICE_NEW] = {"new", {"exact", "grow"}},
    [CHOICE_CLEAR] = {"clear", {"free", "keep"}},
    [CHOICE_SHRINK_WHEN] = {"shrink_when", {"under", "at"}},
    [CHOICE_SHRINK_TO] = {"shrink_to", {"refit", "half", "size"}},
};

static size_t round_capacity(const struct formula *formula, size_t capacity)
{
    return formula->round ? grow_round_up(capacity, formula->round) : capacity;
}

/* Applies `factor`, `bias`, `round` and `min` of `formula` to `input`. Saturates at SIZE_MAX. */
static size_t apply_formula(const struct formula *formula, size_t input)
{
    const i128 numerator = (i128)input * formula->factor.over + formula->bias;
    /* Uses the faster 64-bit division unless `numerator` exceeds INT64_MAX. */
    const i128 quotient = numerator > INT64_MAX ? numerator / formula->factor.under
                                                : (int64_t)numerator / formula->factor.under;
    const size_t capacity = (size_t)MIN(MAX(quotient, 0), (i128)SIZE_MAX);
    return grow_max(formula->min, round_capacity(formula, capacity));
}

/*
 * Implements bulk=repeat: applies `formula` to `capacity` until the result reaches `need`. Stops
 * early if the capacity does not increase, or after MAX_GROWTH_ITERATIONS.
 */
static size_t iterate_formula(const struct formula *formula, size_t capacity, size_t need)
{
    const bool is_linear = formula_is_linear(formula);
    for (size_t i = 0; capacity < need && i < MAX_GROWTH_ITERATIONS; i++) {
        const size_t next_capacity = apply_formula(formula, capacity);
        if (next_capacity <= capacity)
            break;
        if (is_linear && i > 1) { /* Each remaining iteration would add the same `step`. */
            const size_t step = next_capacity - capacity;
            return grow_add_saturating(capacity, grow_round_up(need - capacity, step));
        }
        capacity = next_capacity;
    }
    return capacity;
}

static size_t compute_grown_capacity(const struct formula *formula,
                                     const struct grow_request *request)
{
    const size_t inputs[INPUT_COUNT] = {[INPUT_CAPACITY] = request->capacity,
                                        [INPUT_NEED] = request->need,
                                        [INPUT_SIZE] = request->size};
    size_t capacity = !request->capacity && formula->first
                          ? formula->first
                          : apply_formula(formula, inputs[formula->choices[CHOICE_INPUT]]);
    if (formula->choices[CHOICE_BULK])
        capacity = iterate_formula(formula, capacity, request->need);
    return capacity >= request->need ? capacity : round_capacity(formula, request->need);
}

static size_t compute_shrink_threshold(const struct grow_policy *policy, size_t capacity, size_t)
{
    const struct formula *formula = (const struct formula *)policy;
    const struct grow_ratio fraction = formula->shrink;
    if (!fraction.over || capacity <= formula->min)
        return 0;
    /* The threshold is exclusive: the ceiling for shrink_when=under, the floor + 1 for `at`. */
    const bool is_strict = !formula->choices[CHOICE_SHRINK_WHEN];
    return (size_t)(((u128)capacity * fraction.over + fraction.under - is_strict) / fraction.under);
}

static size_t compute_shrunk_capacity(const struct formula *formula,
                                      const struct grow_request *request)
{
    size_t target = request->need;
    if (formula->choices[CHOICE_SHRINK_TO] == SHRINK_TO_REFIT)
        target = apply_formula(formula, request->need);
    else if (formula->choices[CHOICE_SHRINK_TO] == SHRINK_TO_HALF)
        target = request->capacity / 2;
    return grow_min(request->capacity, grow_max(request->need, grow_max(formula->min, target)));
}

static size_t compute_formula_capacity(const struct grow_policy *policy,
                                       const struct grow_request *request)
{
    const struct formula *formula = (const struct formula *)policy;
    const unsigned char *choices = formula->choices;
    const enum grow_op op = request->op;
    if (grow_op_adds(op) || (op == GROW_OP_RESERVE && choices[CHOICE_RESERVE]))
        return compute_grown_capacity(formula, request);
    if (op == GROW_OP_NEW && choices[CHOICE_NEW])
        return request->need > request->capacity ? compute_grown_capacity(formula, request)
                                                 : request->capacity;
    if (grow_op_removes(op))
        return request->need < compute_shrink_threshold(policy, request->capacity, 0)
                   ? compute_shrunk_capacity(formula, request)
                   : request->capacity;
    return op == GROW_OP_CLEAR && choices[CHOICE_CLEAR] ? request->capacity : request->need;
}

const struct grow_policy *formula_init_policy(struct formula *formula)
{
    const bool is_linear = formula_is_linear(formula);
    formula->policy =
        (struct grow_policy){.name = is_linear ? "linear" : "geometric",
                             .summary = is_linear ? "a constant step" : "a constant factor",
                             .capacity = compute_formula_capacity,
                             .shrink_below = compute_shrink_threshold};
    if (is_linear && formula->bias >= 0 && !formula->min && !formula->first &&
        !formula->shrink.over)
        formula->policy.stride = MAX(1, formula->round);
    return &formula->policy;
}

bool formula_get_addend(const struct formula *formula, struct grow_ratio *addend)
{
    const size_t magnitude = (size_t)llabs(formula->bias);
    const size_t divisor = compute_gcd(magnitude, formula->factor.under);
    *addend = (struct grow_ratio){(uint32_t)(magnitude / divisor),
                                  (uint32_t)(formula->factor.under / divisor)};
    return magnitude / divisor <= UINT32_MAX;
}

char *formula_format_spec(const struct formula *formula)
{
    const bool is_linear = formula_is_linear(formula);
    struct grow_ratio addend;
    formula_get_addend(formula, &addend);
    GString *spec = g_string_new(nullptr);
    if (!is_linear)
        g_string_append_printf(spec, ",factor=%s", format_ratio(formula->factor).text);
    else if (formula->round > 1 || !formula->bias)
        g_string_append_printf(spec, ",step=%zu", MAX(1, formula->round));
    if (formula->bias)
        g_string_append_printf(spec, ",add=%s%s", formula->bias < 0 ? "-" : "",
                               format_ratio(addend).text);
    if (!is_linear && formula->round > 1)
        g_string_append_printf(spec, ",round=%zu", formula->round);
    if (formula->min)
        g_string_append_printf(spec, ",min=%zu", formula->min);
    if (formula->first)
        g_string_append_printf(spec, ",first=%zu", formula->first);
    if (formula->shrink.over)
        g_string_append_printf(spec, ",shrink=%s", format_ratio(formula->shrink).text);
    for (size_t i = 0; i < CHOICE_COUNT; i++) {
        const struct formula_choice_names *names = &formula_choice_names[i];
        if (formula->choices[i])
            g_string_append_printf(spec, ",%s=%s", names->key, names->values[formula->choices[i]]);
    }
    spec->str[0] = ':'; /* Replaces the comma before the first parameter. */
    return g_string_free(g_string_prepend(spec, is_linear ? "linear" : "geometric"), false);
}
