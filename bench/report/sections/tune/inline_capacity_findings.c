#include "report/sections/tune/inline_capacity_findings.h"

#include <math.h>

/*
 * Appends to `text` the layout of `candidate`, and its speed and peak heap relative to `baseline`.
 */
static void append_inline_candidate_ratios(GString *text, const struct inline_candidate *candidate,
                                           const struct inline_candidate *baseline)
{
    g_string_append(text, candidate->layout);
    if (candidate == baseline)
        return;
    g_string_append_printf(text, ", %.2fx as fast as %s",
                           baseline->time.median / candidate->time.median, baseline->layout);
    if (isfinite(candidate->peak_heap_bytes))
        g_string_append_printf(text, " in %.2fx its peak heap",
                               candidate->peak_heap_bytes / baseline->peak_heap_bytes);
}

static void add_recommendation_finding(struct document *document, const struct run *run,
                                       const struct inline_recommendation *recommendation)
{
    const struct inline_candidate *baseline =
        &g_array_index(recommendation->candidates, struct inline_candidate, 0);
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text,
                    "inline:K keeps K items inside each array's object. Under the rule %s, no "
                    "timed K is clearly faster than ",
                    run_get_policy_label(run, run->metadata.tuning.inline_policy));
    append_inline_candidate_ratios(text, recommendation->fastest, baseline);
    if (recommendation->lowest_memory == recommendation->fastest) {
        g_string_append(text, ". It has the least peak heap too");
    } else if (recommendation->lowest_memory) {
        g_string_append(text, ". The least peak heap is that of ");
        append_inline_candidate_ratios(text, recommendation->lowest_memory, baseline);
    }
    document_add_finding(document, "Inline", "%s.", text->str);
}

static struct table *build_candidate_table(const GArray *candidates)
{
    struct table *table = table_new("layout|>warm ns/op|>peak heap");
    for (size_t i = 0; i < candidates->len; i++) {
        const struct inline_candidate *candidate =
            &g_array_index(candidates, struct inline_candidate, i);
        table_add_cell(table, candidate->layout);
        table_add_number(table, candidate->time.median, format_real(candidate->time.median).text,
                         "");
        table_add_number(table, candidate->peak_heap_bytes,
                         format_bytes(candidate->peak_heap_bytes).text, "");
    }
    return table;
}

void add_inline_capacity_section(struct document *document, const struct run *run,
                                 const struct inline_recommendation *recommendation)
{
    if (!recommendation->candidates->len)
        return;
    add_recommendation_finding(document, run, recommendation);
    document_add_table(
        document, VISIBLE_IN_TERMINAL, "Items inside the object",
        "Geometric means over the cases that have several arrays. The peak heap "
        "counts each object's own bytes. These are small arrays, so compare them "
        "with each other and not with the frontier; --max-waste does not apply. The other powers "
        "of two, to 32 items or 256 bytes, save few more reallocs and were not timed.",
        build_candidate_table(recommendation->candidates));
}
