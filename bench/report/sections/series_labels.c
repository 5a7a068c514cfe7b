#include "report/sections/series_labels.h"

#include "report/text.h"
#include "util/intern.h"

#include <string.h>

static void append_qualifier(GString *qualifiers, const char *qualifier)
{
    g_string_append_printf(qualifiers, "%s%s", qualifiers->len ? ", " : "", qualifier);
}

const char *format_config_label(const struct run *run, const struct case_key *key)
{
    const struct subject_id subject = case_key_get_subject(key);
    g_autoptr(GString) qualifiers = g_string_new(nullptr);
    if (!subject.is_container) {
        if (strcmp(key->layout, "flat") != 0)
            append_qualifier(qualifiers, key->layout);
        /*
         * Copying costs time that is not due to the policy, so the label shows "copy" even if it is
         * the default.
         */
        if (strcmp(key->resize_method, "copy") == 0)
            append_qualifier(qualifiers, "by copy");
        else if (strcmp(key->resize_method, run_get_default_resize_method(run, key->subject)) != 0)
            append_qualifier(qualifiers, key->resize_method);
    }
    if (strcmp(key->allocator, "system") != 0)
        append_qualifier(qualifiers, key->allocator);

    g_autoptr(GString) label = g_string_new(run_get_subject_label(run, subject));
    if (qualifiers->len)
        g_string_append_printf(label, " (%s)", qualifiers->str);
    return intern_string(label->str);
}

const char *format_group_title(const struct series_group *group)
{
    if (group->elem_size == PRIMARY_ELEM_SIZE)
        return group->workload;
    g_autofree char *title =
        g_strdup_printf("%s, %zu-byte items", group->workload, group->elem_size);
    return intern_string(title);
}

struct short_string format_size_range(struct size_range sizes)
{
    if (sizes.min_n == NO_SIZE)
        return (struct short_string){"the whole file"};
    struct short_string range;
    if (sizes.count > 1)
        g_snprintf(range.text, sizeof range.text, "n = %.26s to %.26s",
                   format_size(sizes.min_n).text, format_size(sizes.max_n).text);
    else
        g_snprintf(range.text, sizeof range.text, "n = %.26s", format_size(sizes.min_n).text);
    return range;
}

struct short_string format_size_set(struct size_range sizes)
{
    if (sizes.count < 2)
        return format_size_range(sizes);
    const struct short_string min_n = format_size(sizes.min_n), max_n = format_size(sizes.max_n);
    struct short_string set;
    if (sizes.count == 2)
        g_snprintf(set.text, sizeof set.text, "n = %.26s and %.26s", min_n.text, max_n.text);
    else
        g_snprintf(set.text, sizeof set.text, "%u sizes, n = %.18s to %.18s", (unsigned)sizes.count,
                   min_n.text, max_n.text);
    return set;
}

void append_series_labels(GString *text, const GPtrArray *series_list, size_t max_count)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    for (size_t i = 0; i < series_list->len; i++)
        g_ptr_array_add(labels, (void *)format_series_label(series_list->pdata[i]));
    append_comma_separated_list(text, labels, max_count);
}

void append_excluded_series(GString *text, const GPtrArray *excluded_series, const char *participle)
{
    if (!excluded_series->len)
        return;
    g_string_append_printf(text, " Left out, as not %s at every size: ", participle);
    append_series_labels(text, excluded_series, SIZE_MAX);
    g_string_append_c(text, '.');
}
