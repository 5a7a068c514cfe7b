#include "report/cells.h"

#include <stdio.h>

void table_add_key(struct table *table, const struct case_key *key)
{
    const char *const axes[] = {key->subject, key->layout, key->resize_method, key->allocator,
                                key->workload};
    for (size_t i = 0; i < G_N_ELEMENTS(axes); i++)
        table_add_cell(table, axes[i]);
    table_add_cell(table, key->n == NO_SIZE ? "" : format_integer(key->n).text);
    table_add_cell(table, format_integer(key->elem_size).text);
}

void table_add_raw_number(struct table *table, double value)
{
    char text[400];
    (void)snprintf(text, sizeof text, value == floor(value) ? "%.0f" : "%.6g", value);
    table_add_number(table, value, text, "");
}

void table_add_side_metric(struct table *table, const struct case_result *result, enum side side,
                           enum metric_id id)
{
    const struct metric_samples *metric = case_result_find_side_metric(result, side, id);
    if (metric && metric->is_exact)
        table_add_cell(table, format_integer(metric->exact_value).text);
    else
        table_add_raw_number(table, get_side_median(result, side, id));
}

void table_add_metric(struct table *table, const struct case_result *result, enum metric_id id)
{
    table_add_side_metric(table, result, SIDE_HEAD, id);
}

void table_add_formatted_metric(struct table *table, const struct case_result *result,
                                enum metric_id id)
{
    table_add_formatted_side_metric(table, result, SIDE_HEAD, id);
}

static struct short_string format_metric_value(enum metric_id id, double value)
{
    switch (metric_descriptors[id].unit) {
    case UNIT_BYTES:
        return format_bytes(value);
    case UNIT_COUNT:
        return format_count((u128)value);
    default:
        return format_real(value);
    }
}

void table_add_formatted_side_metric(struct table *table, const struct case_result *result,
                                     enum side side, enum metric_id id)
{
    const double value = get_side_median(result, side, id);
    if (isfinite(value))
        table_add_number(table, value, format_metric_value(id, value).text, "");
    else
        table_add_cell(table, "");
}

struct short_string format_ratio_as_percent(double numerator, double denominator)
{
    struct short_string formatted;
    const double percent = 100 * numerator / MAX(denominator, 1);
    g_snprintf(formatted.text, sizeof formatted.text, fabs(percent) < 9.95 ? "%.1f%%" : "%.0f%%",
               fabs(percent) < 0.05 ? 0 : percent);
    return formatted;
}

struct short_string format_percent(double fraction)
{
    struct short_string formatted;
    g_snprintf(formatted.text, sizeof formatted.text, "%.1f%%", 100 * fraction);
    return formatted;
}

struct short_string format_rounded_count(double count)
{
    return count >= 0 && count < 1e30 ? format_count((u128)round(count)) : format_real(count);
}

struct short_string format_ms(double ms)
{
    struct short_string formatted = format_real(ms);
    if (fabs(ms) < 1)
        g_snprintf(formatted.text, sizeof formatted.text, "%.2f", ms);
    return formatted;
}

struct short_string format_approximate_duration(double ms)
{
    const bool is_in_seconds = ms >= 995;
    double value = is_in_seconds ? ms / 1000 : ms;
    int decimal_count = value < 0.995 ? 2 : 1;
    if (value >= 9.95) {
        const double step = pow(10, floor(log10(value)) - 1);
        value = round(value / step) * step;
        decimal_count = 0;
    }
    struct short_string formatted;
    g_snprintf(formatted.text, sizeof formatted.text, "%.*f %s", decimal_count, value,
               is_in_seconds ? "s" : "ms");
    return formatted;
}

struct short_string format_decimal_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    size_t unit_index = 0;
    for (; bytes >= 999.5 && unit_index + 1 < G_N_ELEMENTS(units); unit_index++)
        bytes /= 1000;
    const struct short_string number =
        unit_index ? format_real(bytes) : format_rounded_count(bytes);
    struct short_string formatted;
    g_snprintf(formatted.text, sizeof formatted.text, "%.32s %s", number.text, units[unit_index]);
    return formatted;
}

struct short_string format_abbreviated_count(u128 count)
{
    struct short_string formatted = format_count(count);
    if (count >= 1000000000) {
        const double exponent = floor(log10((double)count));
        g_snprintf(formatted.text, sizeof formatted.text, "%.3ge%.0f",
                   (double)count / pow(10, exponent), exponent);
    }
    return formatted;
}

struct short_string format_difference(double a, double b)
{
    constexpr int SIGNIFICANT_DIGITS = 3;
    const double last_digit_exponent = floor(log10(fmax(a, b))) - (SIGNIFICANT_DIGITS - 1);
    const double step = pow(10, last_digit_exponent);
    const double difference = round((a - b) / step) * step;
    struct short_string magnitude = {""};
    if (last_digit_exponent >= 0)
        magnitude = format_rounded_count(fabs(difference));
    else if (isfinite(difference))
        g_snprintf(magnitude.text, sizeof magnitude.text, "%.*f", (int)-last_digit_exponent,
                   fabs(difference));
    return prepend_sign(difference, magnitude);
}

struct short_string prepend_sign(double value, struct short_string magnitude)
{
    struct short_string formatted;
    g_snprintf(formatted.text, sizeof formatted.text, "%s%.60s", value < 0 ? "-" : "",
               magnitude.text);
    return formatted;
}
