#include "report/sections/compare/summary_findings.h"

#include "report/sections/case_names.h"
#include "report/text.h"

#include <math.h>

static void append_case_ratio(GString *text, const char *prefix, const struct run *run,
                              const struct case_comparison *compared_case)
{
    g_autofree char *case_name = format_shared_case_name(run, compared_case->result);
    g_string_append_printf(text, "%s%.2fx on %s", prefix, compared_case->time.ratio.median,
                           case_name);
}

/*
 * Appends to `text` the case name if `cases` has one element, and otherwise the workload names of
 * `cases`.
 */
static void append_case_set_name(GString *text, const struct run *run, const GPtrArray *cases)
{
    constexpr int MAX_LISTED_WORKLOADS = 6;
    if (cases->len == 1) {
        const struct case_comparison *only_case = cases->pdata[0];
        g_autofree char *case_name = format_shared_case_name(run, only_case->result);
        g_string_append(text, case_name);
        return;
    }
    g_autoptr(GPtrArray) workloads = g_ptr_array_new();
    for (size_t i = 0; i < cases->len; i++) {
        const struct case_comparison *compared_case = cases->pdata[i];
        string_set_add_member(workloads, compared_case->result->key.workload);
    }
    append_comma_separated_list(text, workloads, MAX_LISTED_WORKLOADS);
}

static void append_worst_and_best_ratios(GString *text, const struct run *run,
                                         const struct case_set_summary *set)
{
    append_case_ratio(text, set->cases->len > 1 ? "at worst " : "", run, set->worst);
    if (set->best)
        append_case_ratio(text, ", and at best ", run, set->best);
}

static void append_primary_case_summary(GString *text, const struct run *run,
                                        const struct comparison_summary *summary)
{
    const struct case_set_summary *primary = &summary->primary;
    if (run_compares_layouts(run))
        g_string_append_printf(text, "B (%s) takes %.2fx the time of A (%s) on ",
                               run_get_side_label(run, SIDE_HEAD), primary->time_ratio,
                               run_get_side_label(run, SIDE_BASE));
    else
        g_string_append_printf(text, "B takes %.2fx the time of A on ", primary->time_ratio);
    append_case_set_name(text, run, primary->cases);
    if (isfinite(summary->memory_ratio))
        g_string_append_printf(text, ", with %.2fx its peak %s", summary->memory_ratio,
                               run_compares_container(run) ? "heap" : "capacity");
    if (primary->cases->len > 1) {
        g_string_append_printf(text, " (geometric mean of %u cases; the time is ",
                               primary->cases->len);
        append_worst_and_best_ratios(text, run, primary);
        g_string_append_c(text, ')');
    }
    g_string_append_c(text, '.');
    if (primary->inconclusive_count == primary->cases->len)
        g_string_append(text, " The times were inconclusive.");
    else if (primary->inconclusive_count)
        g_string_append_printf(text, " Of those, %zu %s inconclusive.", primary->inconclusive_count,
                               primary->inconclusive_count == 1 ? "was" : "were");
}

static void append_secondary_case_summary(GString *text, const struct run *run,
                                          const struct comparison_summary *summary)
{
    const size_t secondary_count = summary->secondary.cases->len;
    if (secondary_count) {
        g_string_append_printf(text, " In %zu other case%s, the time is ", secondary_count,
                               get_plural_suffix(secondary_count));
        append_worst_and_best_ratios(text, run, &summary->secondary);
        g_string_append_c(text, '.');
    }
    if (summary->untimed_count)
        g_string_append_printf(text, " %zu more case%s not timed.", summary->untimed_count,
                               summary->untimed_count == 1 ? " was" : "s were");
}

static void append_no_shrink_sentence(GString *text, const struct run *run,
                                      const struct comparison_summary *summary, enum side side)
{
    static const char *const side_names[] = {[SIDE_BASE] = "A", [SIDE_HEAD] = "B"};
    const struct case_result *result = summary->case_without_shrink[side];
    if (!result)
        return;
    const enum side opposite_side = get_opposite_side(side);
    g_autofree char *case_name = format_shared_case_name(run, result);
    g_string_append_printf(text, "%s%s does not shrink on %s: it keeps %s, and %s keeps %s.",
                           text->len ? " " : "", side_names[side], case_name,
                           format_bytes(get_final_capacity_bytes(result, side)).text,
                           side_names[opposite_side],
                           format_bytes(get_final_capacity_bytes(result, opposite_side)).text);
}

void append_comparison_headline(GString *text, const struct run *run,
                                const struct comparison_summary *summary)
{
    if (summary->primary.cases->len) {
        append_primary_case_summary(text, run, summary);
        append_secondary_case_summary(text, run, summary);
    }
    append_no_shrink_sentence(text, run, summary, SIDE_HEAD);
    append_no_shrink_sentence(text, run, summary, SIDE_BASE);
}

void add_application_workload_finding(struct document *document, const struct run *run,
                                      const struct comparison_summary *summary)
{
    const struct case_set_summary *primary = &summary->primary;
    if (!summary->is_primary_application || primary->cases->len == 1)
        return;
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text, "On the jobs, B takes %.2fx the time of A (warm, geometric mean of %u",
                    primary->time_ratio, primary->cases->len);
    if (summary->untimed_application_count)
        g_string_append_printf(text, "; %zu more could not be timed",
                               summary->untimed_application_count);
    g_string_append_c(text, ')');
    for (size_t i = 0; i < summary->counterexamples->len; i++)
        append_case_ratio(text, i ? "; " : ". But it takes ", run,
                          summary->counterexamples->pdata[i]);
    document_add_finding(document, "Jobs", "%s.", text->str);
}
