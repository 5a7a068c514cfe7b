/* Formats case names for reports. Each function returns a new string; the caller frees it. */
#ifndef REPORT_SECTIONS_CASE_NAMES_H
#define REPORT_SECTIONS_CASE_NAMES_H

#include "results/run.h"

/* Like case_key_format(), but with the label of `subject` in place of `key.subject`. */
char *format_labeled_case_name(const struct run *run, struct case_key key,
                               struct subject_id subject);

char *format_key_without_subject(struct case_key key);

/*
 * Formats the axes of `result` that all compared subjects share. Omits the subject, the
 * resize method if each subject used its default, and the layout if run_compares_layouts().
 */
char *format_shared_case_name(const struct run *run, const struct case_result *result);

#endif
