/* The table of `growbench count`. FORMAT_TABLE omits some counters; CSV and JSON have all. */
#ifndef REPORT_SECTIONS_COUNT_TABLE_H
#define REPORT_SECTIONS_COUNT_TABLE_H

#include "report/cells.h"

struct table *create_count_table(enum output_format format);

/*
 * Appends the row of case `key` to `table`. `counters` is indexed by enum metric_id, and `label`
 * names the policy.
 */
void add_count_table_row(struct table *table, enum output_format format, const struct case_key *key,
                         const char *label, const u128 *counters);

/* Prints `table` in `format`, unless it has no rows. */
void print_count_table(const struct table *table, enum output_format format);

#endif
