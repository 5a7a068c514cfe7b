#include "driver/tune/policy_expression.h"

#include <glib.h>

static void append_product_expression(GString *code, const char *variable, struct grow_ratio factor)
{
    if (factor.under == 1)
        g_string_append_printf(code, "%s * %u", variable, factor.over);
    else if (factor.over == factor.under + 1)
        g_string_append_printf(code, "%s + %s / %u", variable, variable, factor.under);
    else /* Scale the quotient and the remainder separately, so the product cannot overflow. */
        g_string_append_printf(code, "%s / %u * %u + %s %% %u * %u / %u", variable, factor.under,
                               factor.over, variable, factor.under, factor.over, factor.under);
}

/*
 * Appends to `code` an expression for `variable` times `policy->factor`, with `policy->min` as a
 * lower bound.
 */
static void append_new_capacity_expression(GString *code, const struct grow_geometric *policy,
                                           const char *variable)
{
    if (policy->min)
        g_string_append_printf(code, "MAX(%zu, ", policy->min);
    append_product_expression(code, variable, policy->factor);
    if (policy->min)
        g_string_append_c(code, ')');
}

/* Appends to `code` an expression for `cap` times `threshold`, rounded up. */
static void append_shrink_threshold_expression(GString *code, struct grow_ratio threshold)
{
    if (threshold.over == 1)
        g_string_append_printf(code, "(cap + %u) / %u", threshold.under - 1, threshold.under);
    else
        g_string_append_printf(code, "cap - cap / %u", threshold.under);
}

char *format_geometric_expression(const struct grow_geometric *policy)
{
    GString *code = g_string_new("MAX(need, ");
    append_new_capacity_expression(code, policy, "cap");
    g_string_append_c(code, ')');
    if (policy->shrink.over) {
        g_string_append(code, "; shrink_below=");
        append_shrink_threshold_expression(code, policy->shrink);
        g_string_append(code, "; shrink_to=MIN(cap, ");
        append_new_capacity_expression(code, policy, "need");
        g_string_append_c(code, ')');
    }
    return g_string_free(code, false);
}
