#include "report/sections/tune/policy_findings.h"

#include "report/sections/case_names.h"

struct short_string format_unused_percent(const struct tuning_candidate *candidate)
{
    return format_real(100 * candidate->unused_fraction);
}

static void append_candidate_metrics(GString *text, const char *label,
                                     const struct tuning_candidate *candidate)
{
    g_string_append_printf(text, "%s: %s ns per op, warm, with a mean waste of up to %s%%.", label,
                           format_real(candidate->time.median).text,
                           format_unused_percent(candidate).text);
}

static void append_worst_case_time_ratio(GString *text, const struct run *run,
                                         const struct recommended_candidate *choice)
{
    if (!choice->worst_case)
        return;
    const struct subject_id competitor = case_key_get_subject(&choice->worst_case->key);
    g_autofree char *case_name = format_shared_case_name(run, choice->worst_case);
    g_string_append_printf(text, " But in one case it takes %.2fx the time of %s: %s.",
                           choice->worst_time_ratio, run_get_subject_label(run, competitor),
                           case_name);
}

static void append_candidates_tied_on_time(GString *text, const GArray *candidates)
{
    size_t tie_count = 0;
    for (size_t i = 0; i < candidates->len; i++) {
        const struct tuning_candidate *candidate = get_tuning_candidate(candidates, i);
        if (candidate->is_tied_with_fastest)
            g_string_append_printf(text, "%s%s (%s%%)",
                                   tie_count++ ? "; " : " Level with it: ", candidate->spec,
                                   format_unused_percent(candidate).text);
    }
    if (tie_count)
        g_string_append_c(text, '.');
}

static void append_candidates_tied_on_memory(GString *text, const GArray *candidates)
{
    size_t tie_count = 0;
    for (size_t i = 0; i < candidates->len; i++) {
        const struct tuning_candidate *candidate = get_tuning_candidate(candidates, i);
        if (candidate->is_tied_with_lowest_memory)
            g_string_append_printf(text, "%s%s", tie_count++ ? "; " : " It ties with ",
                                   candidate->spec);
    }
    if (tie_count)
        g_string_append_c(text, '.');
}

static void add_fastest_policy_finding(struct document *document, const struct run *run,
                                       const struct tuning_recommendation *recommendation)
{
    const struct tuning_candidate *fastest = recommendation->fastest.candidate;
    g_autoptr(GString) text = g_string_new(nullptr);
    append_candidate_metrics(text, fastest->spec, fastest);
    append_candidates_tied_on_time(text, recommendation->candidates);
    if (!fastest->is_on_frontier && !fastest->is_current)
        g_string_append(text, " It is not in the table, since it gains under 3% on a leaner rule.");
    append_worst_case_time_ratio(text, run, &recommendation->fastest);
    document_add_finding(document, "Fastest", "%s", text->str);
}

/*
 * Sets `document->headline` and adds a finding that compare `fastest` and `lowest_memory` of
 * `recommendation`, unless they are the same candidate.
 */
static void add_time_memory_tradeoff_finding(struct document *document,
                                             const struct tuning_recommendation *recommendation)
{
    const struct tuning_candidate *fastest = recommendation->fastest.candidate;
    const struct tuning_candidate *lowest_memory = recommendation->lowest_memory;
    if (lowest_memory == fastest)
        return;
    g_string_printf(document->headline,
                    "From the leanest rule to the fastest, the time falls by %.0f%% and the "
                    "waste rises from %s%% to %s%%.",
                    100 * (1 - fastest->time.median / lowest_memory->time.median),
                    format_unused_percent(lowest_memory).text, format_unused_percent(fastest).text);
    g_autoptr(GString) ties = g_string_new(nullptr);
    append_candidates_tied_on_memory(ties, recommendation->candidates);
    document_add_finding(document, "Leanest",
                         "%s: a mean waste of up to %s%%, at %.2fx that time.%s",
                         lowest_memory->spec, format_unused_percent(lowest_memory).text,
                         lowest_memory->time.median / fastest->time.median, ties->str);
}

static void add_alternative_policies_finding(struct document *document, const struct run *run,
                                             const struct tuning_alternatives *alternatives)
{
    const struct tuning_candidate *current = alternatives->current;
    const struct tuning_candidate *faster = alternatives->faster.candidate;
    const struct tuning_candidate *lower_memory = alternatives->lower_memory.candidate;
    g_autoptr(GString) text = g_string_new(nullptr);
    append_candidate_metrics(text, run_get_policy_label(run, current->spec), current);
    if (faster) {
        g_string_append_printf(text, " With no more waste, %s is %.2fx as fast.", faster->spec,
                               current->time.median / faster->time.median);
        append_worst_case_time_ratio(text, run, &alternatives->faster);
    }
    if (lower_memory) {
        g_string_append_printf(text, " In at most 3%% more time, %s wastes %s%%.",
                               lower_memory->spec, format_unused_percent(lower_memory).text);
        if (lower_memory != faster)
            append_worst_case_time_ratio(text, run, &alternatives->lower_memory);
    }
    if (!faster && !lower_memory)
        g_string_append(text,
                        " No timed rule beats it on time or on waste without losing on the other.");
    if (alternatives->current_resize_method)
        g_string_append_printf(text,
                               " It resizes by %s and the others by %s, which is part of any "
                               "difference in time; --move gives all the same.",
                               alternatives->current_resize_method,
                               alternatives->search_resize_method);
    document_add_finding(document, "Yours", "%s", text->str);
}

static void add_excluded_cases_finding(struct document *document, const GPtrArray *excluded_cases)
{
    if (!excluded_cases->len)
        return;
    g_autoptr(GString) case_names = g_string_new(nullptr);
    for (size_t i = 0; i < excluded_cases->len; i++) {
        const struct case_result *result = excluded_cases->pdata[i];
        g_autofree char *case_name = format_key_without_subject(result->key);
        g_string_append_printf(case_names, "%s%s", i ? ", " : "", case_name);
    }
    document_add_finding(document, "Left out", "Of the times, as not timed with every policy: %s.",
                         case_names->str);
}

void add_policy_findings(struct document *document, const struct run *run,
                         const struct tuning_recommendation *recommendation)
{
    if (!recommendation->has_frontier) {
        document_add_finding(document, "No frontier", "No case could be timed with every policy.");
        return;
    }
    add_fastest_policy_finding(document, run, recommendation);
    add_time_memory_tradeoff_finding(document, recommendation);
    for (size_t i = 0; i < recommendation->alternatives->len; i++)
        add_alternative_policies_finding(
            document, run,
            &g_array_index(recommendation->alternatives, struct tuning_alternatives, i));
    add_excluded_cases_finding(document, recommendation->excluded_cases);
}
