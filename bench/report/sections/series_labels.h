/* Labels for series, series groups and sets of sizes. */
#ifndef REPORT_SECTIONS_SERIES_LABELS_H
#define REPORT_SECTIONS_SERIES_LABELS_H

#include "analysis/series_group.h"

/*
 * Returns an interned string: the label of the subject of `key`, followed in parentheses by any
 * non-default layout, resize method or allocator, as in "cpython (ring, by copy)".
 */
const char *format_config_label(const struct run *run, const struct case_key *key);

static inline const char *format_series_label(const struct series *series)
{
    return format_config_label(series->run, series->key);
}

/* Returns the interned title of `group`, such as "append" or "append, 24-byte items". */
const char *format_group_title(const struct series_group *group);

/* Formats `sizes` as "n = 10 to 1e6", "n = 10", or "the whole file" for NO_SIZE. */
struct short_string format_size_range(struct size_range sizes);

/* Like format_size_range(), but includes `sizes.count`: "7 sizes, n = 10 to 1e7". */
struct short_string format_size_set(struct size_range sizes);

/*
 * Appends the labels of `series_list` to `text` as "a, b and c". A list longer than `max_count`
 * ends with "and N more".
 */
void append_series_labels(GString *text, const GPtrArray *series_list, size_t max_count);

/*
 * Appends to `text` a sentence that lists `excluded_series`, unless `excluded_series` is empty.
 * `participle` completes "not ... at every size".
 */
void append_excluded_series(GString *text, const GPtrArray *excluded_series,
                            const char *participle);

#endif
