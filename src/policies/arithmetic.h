/* Arithmetic for the policies whose constants are run-time parameters. */
#ifndef GROW_POLICIES_ARITHMETIC_H
#define GROW_POLICIES_ARITHMETIC_H

#include <grow/array.h>
#include <grow/families.h>

#include <stdckdint.h>

/*
 * Returns `value` / `divisor`, using a shift if `divisor` is a power of two. A real runtime's
 * constant divisor compiles to a shift, so a division would overstate the policy's cost.
 */
GROW_INLINE size_t divide_size(size_t value, size_t divisor)
{
    return divisor & (divisor - 1) ? value / divisor : value >> __builtin_ctzll(divisor);
}

/*
 * Returns (`value` * `ratio.over` + `bias`) / `ratio.under`, rounded down. The intermediate product
 * does not overflow, and the result saturates at SIZE_MAX.
 */
GROW_INLINE size_t scale_size(size_t value, struct grow_ratio ratio, size_t bias)
{
    size_t product;
    if (!ckd_mul(&product, value, ratio.over) && product <= SIZE_MAX - bias)
        return divide_size(product + bias, ratio.under);
    return grow_add_saturating(
        grow_mul_saturating(value / ratio.under, ratio.over),
        (size_t)(((uint64_t)(value % ratio.under) * ratio.over + bias) / ratio.under));
}

#endif
