#include "report/sections/record/recommendation_findings.h"

#include "report/cells.h"
#include "report/sections/record/call_site_tables.h"
#include "report/sections/record/fix_text.h"

static char *format_finding_location(const struct call_site *call_site)
{
    const struct call_site_source *source = &call_site->source;
    const char *name = source->function_name;
    if (!*source->location || !*name)
        return format_call_site_location(call_site, 0);
    /* Python gives names such as <module> and <lambda> to code that is not a named function. */
    const bool is_anonymous =
        g_str_has_suffix(name, ">") && (*name == '<' || source->language == LANGUAGE_PYTHON);
    return g_strdup_printf("%s in %s%s", source->location, name,
                           is_anonymous || g_str_has_suffix(name, ")") ? "" : "()");
}

static char *format_finding_share(const struct recommendation *recommendation,
                                  const struct profile *profile)
{
    if (recommendation->saves_mainly_memory)
        return g_strdup_printf("%s of peak memory",
                               format_ratio_as_percent(recommendation->saved_resident_bytes,
                                                       (double)profile->peak_rss_bytes)
                                   .text);
    return g_strdup_printf("%s of CPU time",
                           format_ratio_as_percent(recommendation->cost_ms, profile->cpu_ms).text);
}

/* Appends `count` and `noun`, in the plural unless `count` is 1, to `text`. */
static void append_counted_noun(GString *text, double count, const char *noun)
{
    g_string_append_printf(text, "%s %s%s", format_rounded_count(count).text, noun,
                           count == 1 ? "" : "s");
}

static void append_shift_problem(GString *text, const struct recommendation *recommendation)
{
    const enum shift_op op = recommendation->call_site->shifts.dominant_op;
    if (isnan(recommendation->shift_count) || isnan(recommendation->shifted_bytes)) {
        g_string_append_printf(text, "%ss shift the rest of the array", shift_op_names[op]);
        return;
    }
    append_counted_noun(text, recommendation->shift_count, shift_op_names[op]);
    g_string_append_printf(text, "%s shifted %s",
                           op == SHIFT_INSERT || op == SHIFT_REMOVAL ? " in the middle" : "",
                           format_decimal_bytes(recommendation->shifted_bytes).text);
}

static void append_quadratic_problem(GString *text, const struct recommendation *recommendation,
                                     const char *cause)
{
    g_string_append_printf(text, "%s made ", cause);
    append_counted_noun(text, recommendation->resize_count, "realloc");
    g_string_append_printf(text, ", which moved %s",
                           format_decimal_bytes(recommendation->moved_bytes).text);
}

/* Appends the main clause of the problem to `text`. Returns whether each op of it is O(n). */
static bool append_problem_clause(GString *text, const struct recommendation *recommendation)
{
    if (recommendation->diagnosis == DIAGNOSIS_ELEMENT_SHIFT) {
        append_shift_problem(text, recommendation);
        return true;
    }
    if (recommendation->change && recommendation->change->kind == CHANGE_JOIN) {
        append_quadratic_problem(text, recommendation, "repeated concatenation");
        return true;
    }
    if (recommendation->diagnosis == DIAGNOSIS_QUADRATIC_GROWTH) {
        append_quadratic_problem(text, recommendation, "quadratic growth");
        return true;
    }
    append_counted_noun(text, recommendation->array_count, "array");
    if (recommendation->diagnosis == DIAGNOSIS_UNUSED_CAPACITY) {
        g_string_append_printf(text, " held %s of unused capacity",
                               format_bytes(recommendation->peak_unused_bytes).text);
    } else {
        g_string_append(text, " made ");
        append_counted_noun(text, recommendation->resize_count, "realloc");
    }
    return false;
}

static char *format_finding_problem(const struct recommendation *recommendation)
{
    const struct call_site *call_site = recommendation->call_site;
    GString *text = g_string_new(container_type_names[call_site->source.container]);
    g_string_append(text, text->len ? ": " : "array: ");
    const bool is_linear_per_op = append_problem_clause(text, recommendation);
    g_autofree char *caller = format_call_site_caller(call_site);
    if (caller)
        g_string_append_printf(text, ", %s from %s",
                               recommendation->has_several_call_sites ? "called most" : "called",
                               caller);
    if (*call_site->source.library_location)
        g_string_append_printf(text, " in the standard library, at %s",
                               call_site->source.library_location);
    if (!is_linear_per_op)
        g_string_append_printf(text, "; the median length is %s.",
                               format_count(call_site->median_length).text);
    else if (recommendation->diagnosis == DIAGNOSIS_ELEMENT_SHIFT)
        g_string_append(text, ". Each is O(n).");
    else
        g_string_append(text, ". Each can be O(n).");
    return g_string_free(text, false);
}

/* Appends the absolute value of the memory saving if `is_memory`, or else of the time saving. */
static void append_saved_amount(GString *text, const struct recommendation *recommendation,
                                bool is_memory)
{
    if (is_memory)
        g_string_append(text, format_bytes(fabs(recommendation->saved_resident_bytes)).text);
    else
        g_string_append_printf(text, "%s %s", recommendation->change ? "about" : "up to",
                               format_approximate_duration(fabs(recommendation->saved_ms)).text);
}

static char *format_finding_saving(const struct recommendation *recommendation)
{
    const bool is_memory = recommendation->saves_mainly_memory;
    const double ms = recommendation->saved_ms, bytes = recommendation->saved_resident_bytes;
    const double primary_saving = is_memory ? bytes : ms, secondary_saving = is_memory ? ms : bytes;
    GString *text = g_string_new(primary_saving < 0 ? "costs " : "saves ");
    append_saved_amount(text, recommendation, is_memory);
    if (recommendation->has_secondary_effect) {
        g_string_append(text, secondary_saving < 0 ? ", costs " : " and ");
        append_saved_amount(text, recommendation, !is_memory);
    }
    return g_string_free(text, false);
}

/* Returns a new string with the caveat of `recommendation`, or NULL if it has none. */
static char *format_finding_note(const struct recommendation *recommendation)
{
    const struct call_site_change *change = recommendation->change;
    if (recommendation->is_likely_concatenation)
        return g_strdup("Each array may be a copy of the previous one, as in s = s + x. If so, "
                        "append in place.");
    if (change && change->kind == CHANGE_INLINE)
        return g_strdup_printf(
            "Arrays that stay empty are not profiled, and each would cost %s more.",
            format_bytes(change->value * (double)recommendation->call_site->elem_size).text);
    return nullptr;
}

void add_recommendation_findings(struct document *document, const struct profile *profile,
                                 const struct profile_assessment *assessment)
{
    for (size_t i = 0; i < assessment->listed_count; i++) {
        const struct recommendation *recommendation = &assessment->recommendations[i];
        g_autofree char *fix = format_fix_text(recommendation);
        document_add_numbered_finding(
            document, (struct numbered_finding){
                          .location = format_finding_location(recommendation->call_site),
                          .share = format_finding_share(recommendation, profile),
                          .problem = format_finding_problem(recommendation),
                          .fix = g_strdup_printf("Fix: %s.", fix),
                          .saving = format_finding_saving(recommendation),
                          .note = format_finding_note(recommendation)});
    }
}
