#include "util/number.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

constexpr u128 U128_MAX = ~(u128)0;
constexpr size_t GROUP_DIGIT_COUNT = 3;

static const char digits[] = "0123456789";
static const char not_a_number_error[] = "is not a number";
static const char too_large_error[] = "is too large";
static const char too_many_digits_error[] = "has too many digits";
static const char ambiguous_error[] =
    "is ambiguous (thousands, or decimals?); write it in plain digits";

/* The number `mantissa` * 10^`exponent`. Unlike a double, this form represents integers exactly. */
struct decimal_number {
    u128 mantissa;
    long exponent;
    bool has_overflowed;
};

static bool is_decimal_mark(char character)
{
    return character == '.' || character == ',';
}

/*
 * If `text` starts with a thousands separator and exactly three digits, returns the separator's
 * length in bytes. Otherwise returns 0.
 */
static size_t match_thousands_separator(const char *text)
{
    static const char *const separators[] = {",", ".", " ", "'", "_", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++) {
        const size_t length = strlen(separators[i]);
        if (strncmp(text, separators[i], length) == 0 &&
            strspn(text + length, digits) == GROUP_DIGIT_COUNT)
            return length;
    }
    return 0;
}

/*
 * Appends the first `digit_count` digits of `text` to `number->mantissa`, and returns a pointer to
 * the first byte after those digits.
 */
static const char *append_mantissa_digits(const char *text, size_t digit_count,
                                          struct decimal_number *number)
{
    for (size_t i = 0; i < digit_count; i++) {
        number->has_overflowed |= number->mantissa > (U128_MAX - 9) / 10;
        number->mantissa = number->mantissa * 10 + (unsigned)g_ascii_digit_value(text[i]);
    }
    return text + digit_count;
}

/*
 * Appends the digits at `text`, which follows a decimal mark, to `number`, and returns the number
 * of digits.
 */
static size_t append_fraction_digits(const char *text, struct decimal_number *number)
{
    const size_t digit_count = strspn(text, digits);
    size_t significant_count = digit_count;
    while (significant_count && text[significant_count - 1] == '0')
        significant_count--;
    append_mantissa_digits(text, significant_count, number);
    number->exponent = -(long)significant_count;
    return digit_count;
}

/*
 * Adds the signed integer at `text` to `number->exponent`. Returns a pointer to the first byte
 * after the integer, or NULL if `text` does not start with an integer.
 */
static const char *parse_and_add_exponent(const char *text, struct decimal_number *number)
{
    const bool has_sign = *text == '+' || *text == '-';
    if (!g_ascii_isdigit(text[has_sign]))
        return nullptr;
    char *end;
    const gint64 exponent = g_ascii_strtoll(text, &end, 10);
    number->exponent += CLAMP(exponent, -9999, 9999);
    return end;
}

/*
 * Parses `text` into `number`. In a number such as 1,234 or 1.234, the comma or period is a decimal
 * mark if it is in `decimal_marks`; otherwise the number is ambiguous.
 */
static const char *parse_decimal_number(const char *text, const char *decimal_marks,
                                        struct decimal_number *number)
{
    *number = (struct decimal_number){};
    if (*text == '-' && strpbrk(text, "123456789"))
        return "is negative";
    if (*text == '+' || *text == '-')
        text++;
    const size_t leading_digit_count = strspn(text, digits);
    const bool allows_groups =
        leading_digit_count >= 1 && leading_digit_count <= GROUP_DIGIT_COUNT && *text != '0';
    text = append_mantissa_digits(text, leading_digit_count, number);

    /* A comma or period is a thousands separator only if another one follows the group. */
    size_t separator_length = allows_groups ? match_thousands_separator(text) : 0;
    if (separator_length && is_decimal_mark(*text)) {
        const char after_group = text[1 + GROUP_DIGIT_COUNT];
        if (!after_group && !strchr(decimal_marks, *text))
            return ambiguous_error;
        if (!is_decimal_mark(after_group))
            separator_length = 0;
    }
    const char *separator = text;
    while (separator_length && match_thousands_separator(text) == separator_length &&
           strncmp(text, separator, separator_length) == 0)
        text = append_mantissa_digits(text + separator_length, GROUP_DIGIT_COUNT, number);

    size_t fraction_digit_count = 0;
    if (is_decimal_mark(*text) && !(separator_length && *text == *separator)) {
        fraction_digit_count = append_fraction_digits(text + 1, number);
        text += 1 + fraction_digit_count;
    }
    if (!leading_digit_count && !fraction_digit_count)
        return not_a_number_error;
    if (*text == 'e' || *text == 'E')
        text = parse_and_add_exponent(text + 1, number);
    if (!text || *text)
        return not_a_number_error;
    return number->has_overflowed ? too_large_error : nullptr;
}

const char *parse_u128(const char *text, u128 *value)
{
    if (!*text)
        return "is missing";
    struct decimal_number number;
    const char *parse_error = parse_decimal_number(text, "", &number);
    if (parse_error)
        return parse_error;
    for (; number.mantissa && number.exponent < 0; number.exponent++) {
        if (number.mantissa % 10)
            return "is not a whole number";
        number.mantissa /= 10;
    }
    for (; number.mantissa && number.exponent > 0; number.exponent--) {
        if (number.mantissa > U128_MAX / 10)
            return too_large_error;
        number.mantissa *= 10;
    }
    *value = number.mantissa;
    return nullptr;
}

const char *parse_formatted_size(const char *text, size_t *value)
{
    u128 wide_value = 0;
    const char *parse_error = parse_u128(text, &wide_value);
    *value = (size_t)wide_value;
    if (parse_error == too_large_error || wide_value > SIZE_MAX)
        return "overflows 64 bits";
    return parse_error;
}

const char *parse_double(const char *text, bool has_decimal_comma, double *value)
{
    struct decimal_number number;
    const char *parse_error = parse_decimal_number(text, has_decimal_comma ? "," : ".", &number);
    /* A file whose cell separator was changed from a comma may still use a decimal point. */
    if (parse_error == ambiguous_error && has_decimal_comma && strchr(text, '.'))
        parse_error = parse_decimal_number(text, ".", &number);
    if (parse_error)
        return parse_error;
    char normalized[96];
    (void)snprintf(normalized, sizeof normalized, "%se%ld", format_integer(number.mantissa).text,
                   number.exponent);
    *value = g_ascii_strtod(normalized, nullptr);
    return isfinite(*value) ? nullptr : too_large_error;
}

size_t compute_gcd(size_t a, size_t b)
{
    while (b) {
        const size_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a;
}

/*
 * Parses `suffix`, which is "%" or "/N". Returns the denominator, 100 or N, or 0 if `suffix` is
 * invalid.
 */
static size_t parse_denominator(char *suffix)
{
    if (*suffix == '%')
        return suffix[1] ? 0 : 100;
    size_t denominator;
    return parse_size(g_strstrip(suffix + 1), &denominator) ? 0 : denominator;
}

const char *parse_ratio(const char *text, struct grow_ratio *ratio)
{
    constexpr long MAX_EXPONENT = 18;
    g_autofree char *numerator_text = g_strdup(text);
    char *suffix = strpbrk(numerator_text, "/%");
    u128 denominator = 1;
    if (suffix) {
        denominator = parse_denominator(suffix);
        if (!denominator)
            return "is not a ratio such as 3/2, 1.5 or 25%";
        *suffix = '\0';
    }

    struct decimal_number number;
    const char *parse_error = parse_decimal_number(g_strstrip(numerator_text), ".", &number);
    if (parse_error)
        return parse_error;
    if (number.mantissa > UINT64_MAX || labs(number.exponent) > MAX_EXPONENT)
        return too_many_digits_error;
    u128 numerator = number.mantissa;
    for (; number.exponent > 0; number.exponent--)
        numerator *= 10;
    for (; number.exponent < 0; number.exponent++)
        denominator *= 10;

    /*
     * Only one of `numerator` and `denominator` was scaled, so `min_term` and `max_term` %
     * `min_term` fit in 64 bits.
     */
    const size_t min_term = (size_t)MIN(numerator, denominator);
    const u128 max_term = MAX(numerator, denominator);
    const u128 gcd = min_term ? compute_gcd(min_term, (size_t)(max_term % min_term)) : max_term;
    if (gcd == 0)
        unreachable(); /* `denominator` is at least 1. */
    numerator /= gcd;
    denominator /= gcd;
    if (numerator > UINT32_MAX || denominator > UINT32_MAX)
        return too_many_digits_error;
    *ratio = (struct grow_ratio){(uint32_t)numerator, (uint32_t)denominator};
    return nullptr;
}

bool parse_size_option(const char *option_name, const char *text, size_t *value, GError **error)
{
    const char *parse_error = parse_size(text, value);
    if (parse_error)
        return FAIL(error, EXIT_USAGE, "%s: '%s' %s; expected an integer such as 1000 or 1e6",
                    option_name, text, parse_error);
    return true;
}

static struct short_string format_decimal_integer(u128 value, bool has_separators)
{
    struct short_string result;
    size_t length = 0;
    do {
        if (has_separators && length % (GROUP_DIGIT_COUNT + 1) == GROUP_DIGIT_COUNT)
            result.text[length++] = ',';
        result.text[length++] = digits[value % 10];
        value /= 10;
    } while (value);
    result.text[length] = '\0';
    g_strreverse(result.text);
    return result;
}

struct short_string format_integer(u128 value)
{
    return format_decimal_integer(value, false);
}

struct short_string format_count(u128 value)
{
    return format_decimal_integer(value, true);
}

struct short_string format_size(u128 value)
{
    u128 mantissa = value;
    int exponent = 0;
    for (; mantissa && mantissa % 10 == 0; mantissa /= 10)
        exponent++;
    if (mantissa > 9 || exponent < 3)
        return format_count(value);
    struct short_string result;
    (void)snprintf(result.text, sizeof result.text, "%de%d", (int)mantissa, exponent);
    return result;
}

struct short_string format_real(double value)
{
    if (value >= 999.5 && value < 1e15) {
        const double rounding_unit = pow(10, floor(log10(value)) - 2);
        return format_count((u128)llround(round(value / rounding_unit) * rounding_unit));
    }
    struct short_string result = {""};
    if (value == 0 || (value >= 99.95 && value < 999.5))
        (void)snprintf(result.text, sizeof result.text, "%.0f", value);
    else if (isfinite(value))
        (void)snprintf(result.text, sizeof result.text, "%#.3g", value);
    return result;
}

struct short_string format_bytes(double bytes)
{
    static const char *const units[] = {"B",   "KiB", "MiB", "GiB", "TiB",
                                        "PiB", "EiB", "ZiB", "YiB"};
    struct short_string result = {""};
    if (!isfinite(bytes))
        return result;
    double value = bytes;
    size_t unit_index = 0;
    for (; value >= 1024 && unit_index + 1 < G_N_ELEMENTS(units); unit_index++)
        value /= 1024;
    const struct short_string number = unit_index ? format_real(value) : format_count((u128)value);
    (void)snprintf(result.text, sizeof result.text, "%.32s %s", number.text, units[unit_index]);
    return result;
}

struct short_string format_ratio(struct grow_ratio ratio)
{
    struct short_string result = format_integer(ratio.over);
    if (ratio.under != 1)
        (void)snprintf(result.text, sizeof result.text, "%u/%u", ratio.over, ratio.under);
    return result;
}
