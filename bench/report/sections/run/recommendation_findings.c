#include "report/sections/run/recommendation_findings.h"

#include "analysis/policy_recommendation.h"
#include "report/sections/run/application_labels.h"
#include "report/sections/series_labels.h"
#include "report/text.h"

static void add_policy_cost_ratio_finding(struct document *document,
                                          const struct application_ranking *applications,
                                          const struct ranking *policies)
{
    const struct series *fastest = ranking_get_best_series(policies);
    g_autoptr(GString) text = g_string_new(nullptr);
    g_string_printf(text,
                    "A job uses many arrays at once, as a program does. Over %s, against %s, ",
                    format_ranked_workloads(applications), format_series_label(fastest));
    for (size_t i = 1; i < policies->entries->len; i++) {
        const struct series *series = ranking_get_series(policies, i);
        g_string_append_printf(
            text, i == 1 ? "%s%s takes %.2fx the time in %.2fx the memory" : "%s%s %.2fx in %.2fx",
            get_list_separator(i - 1, policies->entries->len - 1), format_series_label(series),
            application_ranking_compute_ratio(applications, series, fastest, COST_TIME).mean,
            application_ranking_compute_ratio(applications, series, fastest, COST_PEAK_HEAP).mean);
    }
    document_add_finding(document, "Real work", "%s.", text->str);
}

static void add_fastest_container_finding(struct document *document,
                                          const struct application_ranking *applications,
                                          const struct series *container,
                                          const struct series *policy)
{
    g_autoptr(GString) name = g_string_new(format_series_label(container));
    const char *summary =
        metadata_get_subject(&container->run->metadata, case_key_get_subject(container->key))
            ->summary;
    if (summary)
        g_string_append_printf(name, " (%s)", summary);
    document_add_finding(
        document, "Libraries",
        "The fastest ready-made container on those jobs is %s. It takes %.2fx the time "
        "of %s in %.2fx the memory.",
        name->str,
        application_ranking_compute_ratio(applications, container, policy, COST_TIME).mean,
        format_series_label(policy),
        application_ranking_compute_ratio(applications, container, policy, COST_PEAK_HEAP).mean);
}

static void append_linear_growth_warning(GString *text,
                                         const struct application_ranking *applications,
                                         const struct series *linear, const struct series *fastest)
{
    const struct application_ratio time =
        application_ranking_compute_ratio(applications, linear, fastest, COST_TIME);
    g_string_append_printf(
        text,
        "When an array is full, grow it by a share of its size. Averaged over %s with "
        "many arrays, adding a fixed step (%s) takes %.1fx the time of %s",
        format_ranked_workloads(applications), format_series_label(linear), time.mean,
        format_series_label(fastest));
    if (applications->cases->len > 1)
        g_string_append_printf(text, " (%.1fx to %.1fx, by job)", time.range.min, time.range.max);
    g_string_append_c(text, '.');
}

/*
 * Appends to `text` a sentence on `time->worst_case` and `heap->worst_case`, unless both are NULL.
 */
static void append_worst_case_ratios(GString *text, const struct application_ratio *time,
                                     const struct application_ratio *heap)
{
    if (time->worst_case)
        g_string_append_printf(text, " But it takes %.2fx the time on the job %s",
                               time->worst_ratio, format_workload_and_size(time->worst_case));
    if (heap->worst_case)
        g_string_append_printf(text, "%s %.2fx the memory on the job %s",
                               time->worst_case ? ", and" : " But it takes", heap->worst_ratio,
                               format_workload_and_size(heap->worst_case));
    if (time->worst_case || heap->worst_case)
        g_string_append_c(text, '.');
}

/* Appends to `text` the trade-off between `fastest` and `lowest_memory` of `recommendation`. */
static void append_time_memory_tradeoff(GString *text,
                                        const struct application_ranking *applications,
                                        const struct policy_recommendation *recommendation)
{
    const struct series *fastest = recommendation->fastest,
                        *lowest_memory = recommendation->lowest_memory;
    if (lowest_memory == fastest) {
        g_string_append_printf(
            text,
            "%s is the fastest rule that grows by a share, and none of those is clearly leaner.",
            format_series_label(fastest));
        return;
    }
    const struct application_ratio time =
        application_ranking_compute_ratio(applications, lowest_memory, fastest, COST_TIME);
    const struct application_ratio heap =
        application_ranking_compute_ratio(applications, lowest_memory, fastest, COST_PEAK_HEAP);
    const double saving_percent = 100 * (1 - heap.mean);
    if (recommendation->is_time_tied)
        g_string_append_printf(text, "%s is about as fast as %s, in %.0f%% less memory.",
                               format_series_label(lowest_memory), format_series_label(fastest),
                               saving_percent);
    else
        g_string_append_printf(text, "%s needs %.0f%% less memory than %s, and %.0f%% more time.",
                               format_series_label(lowest_memory), saving_percent,
                               format_series_label(fastest), 100 * (time.mean - 1));
    if (applications->cases->len > 1)
        append_worst_case_ratios(text, &time, &heap);
}

static void append_recommendation_headline(GString *headline,
                                           const struct application_ranking *applications,
                                           const struct policy_recommendation *recommendation)
{
    if (recommendation->slower_linear)
        append_linear_growth_warning(headline, applications, recommendation->slower_linear,
                                     recommendation->fastest);
    if (recommendation->candidate_count < 2)
        return;
    if (recommendation->slower_linear)
        g_string_append_c(headline, ' ');
    else
        g_string_append_printf(headline, "Averaged over %s with many arrays, ",
                               format_ranked_workloads(applications));
    append_time_memory_tradeoff(headline, applications, recommendation);
}

void add_policy_recommendation(struct document *document,
                               const struct application_ranking *applications,
                               const GPtrArray *core_series)
{
    struct policy_recommendation recommendation = recommend_policy(applications, core_series);
    if (recommendation.policies->entries->len >= 2)
        add_policy_cost_ratio_finding(document, applications, recommendation.policies);
    if (recommendation.fastest_container)
        add_fastest_container_finding(document, applications, recommendation.fastest_container,
                                      ranking_get_best_series(recommendation.policies));
    append_recommendation_headline(document->headline, applications, &recommendation);
    policy_recommendation_clear(&recommendation);
}
