#include "report/sections/run/workload_findings.h"

#include "analysis/core_operations.h"
#include "analysis/workload_ranking.h"
#include "report/sections/series_labels.h"

/*
 * Adds a finding that ranks the series of `group` by mean time over the sizes up to `max_n`. Does
 * nothing if `group` is NULL.
 */
static void add_time_ranking_finding(struct document *document, const char *topic,
                                     const struct series_group *group, size_t max_n)
{
    if (!group)
        return;
    g_autoptr(Ranking) ranking = rank_workload_by_time(group, max_n);
    if (ranking->entries->len < 2)
        return;
    g_autoptr(GPtrArray) fastest_series = ranking_find_ties(ranking, 0);
    const struct short_string best_time = format_real(ranking_get_entry(ranking, 0)->value.median);
    g_autoptr(GString) text = g_string_new(nullptr);
    append_series_labels(text, fastest_series, SIZE_MAX);
    if (fastest_series->len > 1)
        g_string_append_printf(text, " are level on %s, at about %s ns per op",
                               format_group_title(group), best_time.text);
    else
        g_string_append_printf(
            text, " is fastest on %s: %s ns per op, %.2fx as fast as the next subject, %s",
            format_group_title(group), best_time.text,
            ranking_compute_second_to_first_ratio(ranking),
            format_series_label(ranking_get_series(ranking, 1)));
    const struct size_range sizes = series_group_get_ranked_range(group, max_n);
    g_string_append_printf(text, " (warm, %s%s).", sizes.count > 1 ? "geometric mean over " : "",
                           format_size_set(sizes).text);
    append_excluded_series(text, ranking->excluded_series, "timed");
    document_add_finding(document, topic, "%s", text->str);
}

static void append_unused_capacity_tier(GString *text,
                                        const struct unused_capacity_summary *summary,
                                        size_t tier_index)
{
    const struct unused_capacity_tier *tier = &summary->tiers[tier_index];
    const struct short_string percent = format_real(100 * tier->unused_fraction);
    const bool is_tied = tier->series->len > 1;
    g_string_append(text, tier_index ? "; " : "");
    append_series_labels(text, tier->series, SIZE_MAX);
    if (tier_index)
        g_string_append_printf(text, " %s %s%%", is_tied ? "each leave" : "leaves", percent.text);
    else
        g_string_append_printf(text, " %s the least unused: %s%% of the allocated bytes",
                               is_tied ? "tie for" : "leaves", percent.text);
    if (isfinite(tier->time_ratio))
        g_string_append_printf(text, ", at %sx the warm time of %s",
                               format_real(tier->time_ratio).text,
                               format_series_label(summary->fastest));
}

/*
 * Adds a finding that ranks the series of `group` by mean unused capacity. Does nothing if `group`
 * is NULL.
 */
static void add_unused_capacity_finding(struct document *document, const char *topic,
                                        const struct series_group *group)
{
    if (!group)
        return;
    struct unused_capacity_summary summary = summarize_unused_capacity(group);
    if (summary.tier_count) {
        g_autoptr(GString) text = g_string_new(nullptr);
        for (size_t i = 0; i < summary.tier_count; i++)
            append_unused_capacity_tier(text, &summary, i);
        if (summary.is_fastest_below_tiers)
            g_string_append_printf(text, "; %s leaves %s%%", format_series_label(summary.fastest),
                                   format_real(100 * summary.fastest->mean_unused_fraction).text);
        g_string_append_printf(text, " (spare capacity on %s, mean over all ops, %s).",
                               format_group_title(group),
                               format_size_set(series_group_get_ranked_range(group, NO_SIZE)).text);
        append_excluded_series(text, summary.excluded_series, "counted");
        document_add_finding(document, topic, "%s", text->str);
    }
    unused_capacity_summary_clear(&summary);
}

static bool has_application_workload(const GPtrArray *groups)
{
    for (size_t i = 0; i < groups->len; i++) {
        const struct series_group *group = groups->pdata[i];
        if (group->is_application)
            return true;
    }
    return false;
}

void add_workload_findings(struct document *document, const GPtrArray *groups)
{
    if (!groups->len)
        return;
    const struct series_group *appends = find_core_operation_group(groups, CORE_APPEND),
                              *queues = series_groups_find_by_workload(groups, "queue");
    const struct series_group *main_group = nullptr;
    if (has_application_workload(groups)) {
        /* The application findings have the topics "Speed" and "Memory". */
        add_time_ranking_finding(document, "One array", appends, NO_SIZE);
        add_unused_capacity_finding(document, "Its waste", appends);
    } else {
        main_group = appends ? appends : groups->pdata[0];
        if (main_group != queues)
            add_time_ranking_finding(document, "Speed", main_group, NO_SIZE);
        add_unused_capacity_finding(document, "Memory", main_group);
    }
    add_time_ranking_finding(document, "Queues", queues, NO_SIZE);
    add_time_ranking_finding(document, "Small arrays", appends, MAX_SMALL_ARRAY_SIZE);
    for (size_t i = 0; i < groups->len; i++) {
        const struct series_group *group = groups->pdata[i];
        if (group != main_group && g_str_has_prefix(group->workload, "lengths:"))
            add_time_ranking_finding(document, "Real lists", group, NO_SIZE);
    }
}
