#include "report/sections/extremes_title.h"

#include <string.h>

void set_min_max_chart_title(struct chart *chart, const char *prefix,
                             const struct value_range *range,
                             const char *(*format_label)(const struct series *series),
                             const struct value_phrase *phrase)
{
    if (!range->count)
        return;
    const char *min_label = format_label(range->min_source),
               *max_label = format_label(range->max_source);
    const struct short_string min = phrase->format_value(range->min),
                              max = phrase->format_value(range->max);
    const bool has_distinct_values = strcmp(min.text, max.text) != 0;
    g_autoptr(GString) title = g_string_new(nullptr);
    g_string_printf(title, "%s, %s %s %s%s%s", prefix,
                    has_distinct_values || range->count == 1 ? max_label : "each", phrase->verb,
                    max.text, phrase->unit, phrase->suffix);
    if (has_distinct_values)
        g_string_append_printf(title, ", and %s %s%s", min_label, min.text, phrase->unit);
    chart_set_title(chart, "%s", title->str);
}
