/* Formats the values of a run, and appends them to tables. */
#ifndef REPORT_CELLS_H
#define REPORT_CELLS_H

#include "analysis/statistics.h"
#include "report/table.h"

/* The columns of a case key in CSV and JSON output, which table_add_key() fills. */
#define CASE_KEY_COLUMNS "subject|layout|move|malloc|workload|>n|>elem_size"
void table_add_key(struct table *table, const struct case_key *key);

/* Appends `value` to `table` for CSV or JSON output, or an empty cell if `value` is NaN. */
void table_add_raw_number(struct table *table, double value);

/*
 * These two functions append metric `id` of `result` to `table` for CSV or JSON output: the exact
 * value of a counter, or the median of any other metric.
 */
void table_add_side_metric(struct table *table, const struct case_result *result, enum side side,
                           enum metric_id id);
void table_add_metric(struct table *table, const struct case_result *result, enum metric_id id);

/*
 * These two functions append the median of metric `id` of `result` to `table` in human-readable
 * form, or an empty cell if the metric is missing.
 */
void table_add_formatted_side_metric(struct table *table, const struct case_result *result,
                                     enum side side, enum metric_id id);
void table_add_formatted_metric(struct table *table, const struct case_result *result,
                                enum metric_id id);

/* Formats `numerator` / MAX(`denominator`, 1) as a percentage, with one decimal place below 10%. */
struct short_string format_ratio_as_percent(double numerator, double denominator);
struct short_string format_percent(double fraction);    /* With one decimal place. */
struct short_string format_rounded_count(double count); /* Rounds to an integer. */
struct short_string format_ms(double ms);               /* Two decimal places below 1 ms. */

/* Formats `ms` to two significant digits, in seconds from 1 s on: "0.27 ms", "340 ms", "2.1 s". */
struct short_string format_approximate_duration(double ms);

/* Formats an amount of transferred data with a decimal unit: "90.0 GB". */
struct short_string format_decimal_bytes(double bytes);

/*
 * Like format_count(), but formats a `count` of at least 1e9 in scientific notation with three
 * significant digits.
 */
struct short_string format_abbreviated_count(u128 count);

/* Formats `a` - `b`, rounded to the last digit that format_real() shows of MAX(`a`, `b`). */
struct short_string format_difference(double a, double b);

/*
 * Returns `magnitude`, the formatted absolute value of `value`, with a minus sign if `value` is
 * negative.
 */
struct short_string prepend_sign(double value, struct short_string magnitude);

#endif
