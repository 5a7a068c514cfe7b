#include "report/sections/run/application_findings.h"

#include "report/sections/run/application_labels.h"
#include "report/sections/series_labels.h"

void add_skipped_workload_findings(struct document *document,
                                   const struct application_ranking *applications)
{
    for (size_t i = 0; i < applications->skipped_focus_series->len; i++) {
        const struct series *focus = applications->skipped_focus_series->pdata[i];
        document_add_finding(document, "Left out",
                             "The job %s is in no mean, since %s was skipped on it.",
                             focus->key->workload, format_series_label(focus));
    }
}

/*
 * Appends to `text` a sentence that lists the cases in which another series outperforms the first
 * entry of `ranking`, if there are any.
 */
static void append_outperformed_cases(GString *text, const struct application_ranking *applications,
                                      const struct ranking *ranking)
{
    constexpr guint MAX_LISTED_CASES = 5;
    g_autoptr(GArray) outperformed_cases =
        application_ranking_find_outperformed_cases(applications, ranking);
    if (!outperformed_cases->len)
        return;
    const bool is_time = ranking->cost == COST_TIME;
    const char *cost_name = is_time ? "the time" : "the heap";
    g_string_append_printf(text, " But %s %s",
                           format_series_label(ranking_get_best_series(ranking)),
                           is_time ? "takes" : "needs");
    for (size_t i = 0; i < MIN(outperformed_cases->len, MAX_LISTED_CASES); i++) {
        const struct outperformed_case *outperformed_case =
            &g_array_index(outperformed_cases, struct outperformed_case, i);
        g_string_append_printf(text, "%s %.2fx %s of %s on %s", i ? ";" : "",
                               outperformed_case->ratio, i ? "that" : cost_name,
                               format_series_label(outperformed_case->lowest_cost_competitor),
                               format_workload_and_size(outperformed_case->application_case));
        if (outperformed_case->has_overlapping_samples)
            g_string_append(text, ", though their samples overlap");
    }
    if (outperformed_cases->len > MAX_LISTED_CASES)
        g_string_append_printf(text, "; and it loses %u more",
                               outperformed_cases->len - MAX_LISTED_CASES);
    g_string_append_c(text, '.');
}

/* Appends to `text` the cost ratio between the first two entries of `ranking`. */
static void append_cost_ratio(GString *text, const struct application_ranking *applications,
                              const struct ranking *ranking)
{
    const char *scope = format_ranked_workloads(applications);
    const struct series *best = ranking_get_series(ranking, 0),
                        *second = ranking_get_series(ranking, 1);
    const double margin = ranking_compute_second_to_first_ratio(ranking);
    if (ranking->cost != COST_TIME) {
        g_string_append_printf(text, " needs the least peak heap on %s: %.2fx that of the next, %s",
                               scope, 1 / margin, format_series_label(second));
        return;
    }
    g_string_append_printf(text, " is fastest on %s: %.2fx as fast as the next, %s", scope, margin,
                           format_series_label(second));
    const double heap_ratio =
        application_ranking_compute_ratio(applications, best, second, COST_PEAK_HEAP).mean;
    if (isfinite(heap_ratio))
        g_string_append_printf(text, ", in %.2fx its memory", heap_ratio);
}

static void append_measurement_conditions(GString *text,
                                          const struct application_ranking *applications,
                                          enum ranking_cost cost)
{
    g_string_append(text, cost == COST_TIME ? " (warm" : " (array objects included");
    if (applications->cases->len > 1)
        g_string_append(text, ", geometric mean");
    if (applications->has_multiple_allocators)
        g_string_append_printf(text, ", of those with the %s allocator", applications->allocator);
    g_string_append(text, ").");
}

/*
 * Appends to `text` sentences on the first entry of `ranking` and the entries tied with it.
 * `ranking` must have at least two entries.
 */
static void append_top_ranked_subjects(GString *text,
                                       const struct application_ranking *applications,
                                       const struct ranking *ranking)
{
    const bool is_time = ranking->cost == COST_TIME;
    g_autoptr(GPtrArray) best_series = ranking_find_ties(ranking, 0);
    const bool is_tied = best_series->len > 1;
    append_series_labels(text, best_series, SIZE_MAX);
    if (is_tied)
        g_string_append_printf(text, " are level %s on %s",
                               is_time ? "as the fastest" : "with the least peak heap",
                               format_ranked_workloads(applications));
    else
        append_cost_ratio(text, applications, ranking);
    append_measurement_conditions(text, applications, ranking->cost);
    if (is_time && ranking_get_best_series(ranking)->is_pooled)
        g_string_append_printf(
            text,
            " %s is growbench's own array, on a pool of memory. Each job frees all its "
            "arrays, which suits a pool; a program that keeps some gains less.",
            is_tied ? "The first" : "It");
    append_outperformed_cases(text, applications, ranking);
}

static void add_subject_ranking_finding(struct document *document, const char *topic,
                                        const struct application_ranking *applications,
                                        enum ranking_cost cost)
{
    g_autoptr(Ranking) ranking = application_ranking_select_subjects(
        applications, applications->allocator, cost, SELECT_POLICIES | SELECT_CONTAINERS);
    if (ranking->entries->len < 2)
        return;
    g_autoptr(GString) text = g_string_new(nullptr);
    append_top_ranked_subjects(text, applications, ranking);
    if (cost == COST_TIME)
        append_excluded_series(text, applications->overall->excluded_series,
                               "timed on every job and");
    document_add_finding(document, topic, "%s", text->str);
}

static void add_policy_ranking_finding(struct document *document, const char *topic,
                                       const struct application_ranking *applications,
                                       enum ranking_cost cost)
{
    g_autoptr(Ranking) ranking = application_ranking_select_policies(applications, cost);
    if (ranking->entries->len < 2)
        return;
    g_autoptr(GString) text = g_string_new("Of the policies alone, ");
    append_top_ranked_subjects(text, applications, ranking);
    document_add_finding(document, topic, "%s", text->str);
}

void add_application_workload_findings(struct document *document,
                                       const struct application_ranking *applications,
                                       bool is_brief)
{
    add_subject_ranking_finding(document, "Speed", applications, COST_TIME);
    if (is_brief)
        return;
    add_subject_ranking_finding(document, "Memory", applications, COST_PEAK_HEAP);

    /* Without a container with ROLE_LIBRARY, the findings above already rank only policies. */
    if (!application_ranking_find_fastest_container(applications, applications->allocator))
        return;
    add_policy_ranking_finding(document, "Fast rule", applications, COST_TIME);
    add_policy_ranking_finding(document, "Lean rule", applications, COST_PEAK_HEAP);
}
