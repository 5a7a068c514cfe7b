#include "report/sections/compare/time_findings.h"

#include "analysis/time_comparison.h"
#include "report/sections/series_labels.h"
#include "report/text.h"

#include <math.h>
#include <string.h>

/*
 * Appends `difference->ratios` to `text` as a phrase such as "25% faster" (1.25x the speed) or "25%
 * slower" (1.25x the time).
 */
static void append_time_change(GString *text, const struct time_difference *difference)
{
    constexpr double MIN_FACTOR_SHOWN_AS_MULTIPLE = 2;
    constexpr double MIN_SPREAD_SHOWN_AS_RANGE = 1.05;
    const bool is_slower = difference->verdict == VERDICT_SLOWER;
    const double min_factor = is_slower ? difference->ratios.min : 1 / difference->ratios.max;
    const double max_factor = is_slower ? difference->ratios.max : 1 / difference->ratios.min;
    if (max_factor >= MIN_FACTOR_SHOWN_AS_MULTIPLE) {
        g_string_append_printf(text, "%sx", format_real(min_factor).text);
        if (max_factor / min_factor >= MIN_SPREAD_SHOWN_AS_RANGE)
            g_string_append_printf(text, " to %sx", format_real(max_factor).text);
        g_string_append(text, is_slower ? " as slow" : " as fast");
    } else {
        g_string_append_printf(text, "%.0f%%", 100 * (min_factor - 1));
        if (lround(100 * min_factor) != lround(100 * max_factor))
            g_string_append_printf(text, " to %.0f%%", 100 * (max_factor - 1));
        g_string_append(text, is_slower ? " slower" : " faster");
    }
}

static void append_time_difference(GString *text, const struct time_difference *difference)
{
    const struct series *series = difference->series;
    append_time_change(text, difference);
    g_string_append_printf(text, " on %s", format_group_title(difference->group));
    if (run_compares_layouts(series->run)) {
        if (!series->uses_default_resize_method)
            g_string_append_printf(text, " (%s)", series->key->resize_method);
    } else if (!series->is_container && !(series->is_flat && series->uses_default_resize_method)) {
        g_string_append_printf(text, " (%s, %s)", series->key->layout, series->key->resize_method);
    }
    if (difference->sizes.min_n != NO_SIZE)
        g_string_append_printf(text, " at %s", format_size_range(difference->sizes).text);
}

/* Appends to `text` a clause such as "; 2 cases were PREDICATE", unless `case_count` is 0. */
static void append_case_count(GString *text, size_t case_count, const char *predicate)
{
    if (case_count)
        g_string_append_printf(text, "; %zu %s %s", case_count,
                               case_count == 1 ? "case was" : "cases were", predicate);
}

static void add_allocator_time_finding(struct document *document,
                                       const struct allocator_comparison *comparison,
                                       bool shows_allocator)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t i = 0; i < comparison->differences->len; i++) {
        g_string_append(text, i ? "; " : "B is ");
        append_time_difference(text,
                               &g_array_index(comparison->differences, struct time_difference, i));
    }
    const struct verdict_counts *counts = &comparison->verdicts;
    const size_t same_count = counts->by_verdict[VERDICT_SAME];
    if (same_count)
        g_string_append_printf(text, "%s no difference in %zu case%s", text->len ? ";" : "There is",
                               same_count, get_plural_suffix(same_count));
    if (!text->len)
        g_string_assign(text, "There is no verdict");
    append_case_count(text, counts->by_verdict[VERDICT_INCONCLUSIVE], "too noisy to tell");
    append_case_count(text, counts->untimed_count, "not timed");
    if (shows_allocator)
        document_add_finding(document, "Time", "%s (warm, on %s).", text->str,
                             comparison->allocator);
    else
        document_add_finding(document, "Time", "%s (warm).", text->str);
}

static void add_allocator_agreement_finding(struct document *document,
                                            const struct allocator_agreement *agreement)
{
    if (agreement->conflicting_count)
        document_add_finding(
            document, "Allocators",
            "The verdict does not hold on every allocator: they disagree on %zu of %zu cases.",
            agreement->conflicting_count, agreement->case_count);
    else if (agreement->inconclusive_count)
        document_add_finding(
            document, "Allocators",
            "No allocator contradicts another, but %zu of %zu cases lack a verdict on one of them.",
            agreement->inconclusive_count, agreement->case_count);
    else
        document_add_finding(document, "Allocators", "The verdict holds on every allocator.");
}

void add_time_findings(struct document *document, const struct subject_comparison *comparison)
{
    g_auto(TimeComparison) times = compare_subject_times(comparison);
    const bool has_multiple_allocators = times.allocators->len > 1;
    for (size_t i = 0; i < times.allocators->len; i++) {
        const struct allocator_comparison *element =
            &g_array_index(times.allocators, struct allocator_comparison, i);
        add_allocator_time_finding(document, element,
                                   has_multiple_allocators ||
                                       strcmp(element->allocator, "system") != 0);
    }
    if (has_multiple_allocators)
        add_allocator_agreement_finding(document, &times.agreement);
}
