/*
 * The general form of the geometric: and linear: policies, which covers the policies of common
 * containers: new capacity = max(min, round_up(floor(input * factor + addend), round)).
 */
#ifndef POLICY_FORMULA_H
#define POLICY_FORMULA_H

#include "util/number.h"

#include <grow/families.h>

/* The spec keys whose value is a keyword. Value 0 of each is its default. */
enum formula_choice {
    CHOICE_INPUT, /* The spec key of=, whose values are enum formula_input. */
    CHOICE_BULK,
    CHOICE_RESERVE,
    CHOICE_NEW,
    CHOICE_CLEAR,
    CHOICE_SHRINK_WHEN,
    CHOICE_SHRINK_TO,
    CHOICE_COUNT
};

/* The values of CHOICE_INPUT: the request field that the factor multiplies. */
enum formula_input { INPUT_CAPACITY, INPUT_NEED, INPUT_SIZE, INPUT_COUNT };

/* The values of CHOICE_SHRINK_TO. */
enum formula_shrink_target { SHRINK_TO_REFIT, SHRINK_TO_HALF, SHRINK_TO_SIZE, SHRINK_TO_COUNT };

struct formula_choice_names {
    const char *key;
    const char *values[4]; /* NULL-terminated. */
};

extern const struct formula_choice_names formula_choice_names[CHOICE_COUNT];

struct formula {
    struct grow_policy policy; /* Must be first: the callbacks cast its address to the formula. */
    struct grow_ratio factor;  /* 1 for a linear: policy. */
    int64_t bias;              /* The addend multiplied by the denominator of `factor`. */
    size_t round;              /* Growth rounds up to a multiple of this value; 0 if unset. */
    size_t min;                /* The minimum capacity; 0 if unset. */
    size_t first;              /* The initial capacity; 0 if unset. */
    struct grow_ratio shrink;  /* The shrink threshold as a fraction of the capacity; 0 if unset. */
    unsigned char choices[CHOICE_COUNT];
};

static inline bool formula_is_linear(const struct formula *formula)
{
    return formula->factor.over == formula->factor.under;
}

/* Initializes `formula->policy` from the other fields, and returns its address. */
const struct grow_policy *formula_init_policy(struct formula *formula);

/*
 * Sets `*addend` to the absolute value of `formula->bias` / `formula->factor.under`, in lowest
 * terms. Returns false if the numerator exceeds 32 bits, in which case no spec can represent
 * `formula`.
 */
bool formula_get_addend(const struct formula *formula, struct grow_ratio *addend);

/* Returns the canonical spec of `formula` as a new string. */
char *formula_format_spec(const struct formula *formula);

#endif
