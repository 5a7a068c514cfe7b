#include "report/sections/record/verdict_findings.h"

#include "report/cells.h"
#include "report/text.h"

/* Returns the sentence that states `verdict`, or NULL if the other findings state it. */
static const char *get_verdict_text(enum profile_verdict verdict)
{
    switch (verdict) {
    case PROFILE_NO_DATA:
    case PROFILE_HAS_ACTIONABLE_CHANGE:
        break;
    case PROFILE_NO_CALL_SITES:
        return "Nothing is worth changing: no call site was found. Arrays in a custom allocator "
               "are not profiled.";
    case PROFILE_INCOMPLETE:
        return "Part of the program was not profiled; see below. In the rest, no change is worth "
               "making.";
    case PROFILE_HAS_QUADRATIC_CALL_SITE:
        return "Nothing is worth changing at this input size, but the growth above is quadratic.";
    case PROFILE_NO_ACTIONABLE_CHANGE:
        return "Nothing is worth changing.";
    }
    return nullptr;
}

static void append_time_total(GString *text, double ms, const struct profile *profile)
{
    g_string_append_printf(text, "%s ms (%s of CPU time)", format_ms(ms).text,
                           format_ratio_as_percent(ms, profile->cpu_ms).text);
}

static void add_totals_finding(struct document *document, const struct profile *profile,
                               const struct profile_totals *totals)
{
    const size_t call_site_count = profile->call_sites->len;
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text, "%s call site%s. Resizes: %s, in ", format_count(call_site_count).text,
                    get_plural_suffix(call_site_count),
                    format_rounded_count(totals->resize_count).text);
    append_time_total(text, totals->resize_ms, profile);
    g_string_append_printf(text, ". Unused capacity: %s of a peak heap of %s.",
                           format_bytes(totals->peak_unused_bytes).text,
                           format_bytes((double)profile->peak_heap_bytes).text);
    if (profile->has_shift_data) {
        g_string_append_printf(text, " Element shifts by %s: ",
                               profile->has_shift_loop_data
                                   ? "memmove, Python lists and std::vector loops"
                                   : "memmove and Python lists");
        append_time_total(text, totals->shift_ms, profile);
        g_string_append_c(text, '.');
    }
    document_add_finding(document, "Examined", "%s", text->str);
}

static const char *get_unexamined_shifts_text(const struct profile *profile)
{
    if (!profile->has_shift_data)
        return "Element shifts: this profile has no data on them.";
    return profile->has_shift_loop_data
               ? "Element shifts by slicing, as in x = x[1:], by hand-written loops, or by "
                 "std::vector loops in code that lacks -g or links libstdc++ statically."
               : "Element shifts by slicing, as in x = x[1:], by hand-written loops, or by "
                 "std::vector loops.";
}

void add_verdict_findings(struct document *document, const struct profile *profile,
                          const struct profile_assessment *assessment)
{
    if (assessment->verdict == PROFILE_NO_DATA)
        return;
    if (assessment->unlisted_count)
        document_add_finding(document, "Omitted",
                             "%zu more finding%s. `growbench report DIR --format csv` lists every "
                             "call site.",
                             assessment->unlisted_count,
                             get_plural_suffix(assessment->unlisted_count));
    const char *verdict_text = get_verdict_text(assessment->verdict);
    if (verdict_text)
        document_add_finding(document, "Result", "%s", verdict_text);
    add_totals_finding(document, profile, &assessment->totals);
    if (verdict_text || !profile->has_shift_data)
        document_add_finding(document, "Not examined", "%s", get_unexamined_shifts_text(profile));
}
