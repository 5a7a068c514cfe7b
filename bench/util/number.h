/*
 * Parses and formats numbers.
 *
 * A parser that returns a string returns NULL on success. On failure it returns a static error
 * phrase, such as "is negative", for the caller to print after the quoted input.
 */
#ifndef UTIL_NUMBER_H
#define UTIL_NUMBER_H

#include "util/error.h"

#include <grow/families.h>

__extension__ typedef __int128 i128;
__extension__ typedef unsigned __int128 u128;

/* Returns the greatest common divisor of `a` and `b`. If one is 0, returns the other. */
size_t compute_gcd(size_t a, size_t b);

/*
 * Parses `text` into `*value` as a non-negative integer in a notation such as 1000, 1e3, 1000.0,
 * 1 000 or 1,000,000. Rejects 1,000 and 1.000 as ambiguous.
 */
const char *parse_u128(const char *text, u128 *value);

/* Like parse_u128, but rejects a value above SIZE_MAX. This is the slow path of parse_size. */
const char *parse_formatted_size(const char *text, size_t *value);

/* Like parse_formatted_size, with an inline fast path for `text` that has only digits. */
static inline const char *parse_size(const char *text, size_t *value)
{
    constexpr int MAX_FAST_PATH_DIGITS = 19; /* 19 decimal digits cannot overflow 64 bits. */
    size_t result = 0, length = 0;
    for (; (unsigned)(text[length] - '0') <= 9; length++)
        result = result * 10 + (size_t)(text[length] - '0');
    *value = result;
    if (length && length <= MAX_FAST_PATH_DIGITS && !text[length])
        return nullptr;
    return parse_formatted_size(text, value);
}

/*
 * Parses `text` into `*value` as a finite, non-negative number. If `has_decimal_comma` is true,
 * 1,234 means 1.234.
 */
const char *parse_double(const char *text, bool has_decimal_comma, double *value);

/* Parses `text`, such as 3/2, 1.5 or 25%, into `*ratio` in lowest terms. */
const char *parse_ratio(const char *text, struct grow_ratio *ratio);

/*
 * Parses `text` into `*value` with parse_size. On failure, returns false and sets an `error` that
 * names `option_name`.
 */
bool parse_size_option(const char *option_name, const char *text, size_t *value, GError **error);

/* A string that is returned by value: `format_count(n).text` is a valid function argument. */
struct short_string {
    char text[64];
};

/* Formats `value` without separators: "1234567". */
struct short_string format_integer(u128 value);

/* Formats `value` with thousands separators: "1,234,567". */
struct short_string format_count(u128 value);

/*
 * Formats `value` as "1e6" if `value` is one digit followed by 3 or more zeros, and otherwise like
 * format_count.
 */
struct short_string format_size(u128 value);

/* Formats `value` to 3 significant digits: "0.291", "12.3", "4,560". Returns "" if not finite. */
struct short_string format_real(double value);

/* Formats `bytes` with a binary unit: "7.63 MiB". Returns "" if `bytes` is not finite. */
struct short_string format_bytes(double bytes);

/* Formats `ratio` as "3/2", or as "2" if `ratio.under` is 1. */
struct short_string format_ratio(struct grow_ratio ratio);

#endif
