#include "report/sections/tune/tune_report.h"

#include "report/cells.h"
#include "report/sections/case_outcomes.h"
#include "report/sections/descriptions.h"
#include "report/sections/frontier_chart.h"
#include "report/sections/tune/inline_capacity_findings.h"
#include "report/sections/tune/policy_findings.h"

#include <math.h>
#include <string.h>

/* Returns whether the tables have a row for `candidate`. */
static bool is_candidate_listed(const struct tuning_candidate *candidate)
{
    return candidate->is_on_frontier || (candidate->is_current && isfinite(candidate->time.median));
}

/*
 * Returns a new string with the policy label of `candidate`, followed by " (yours)" if
 * `candidate->is_current`.
 */
static char *format_candidate_label(const struct run *run, const struct tuning_candidate *candidate)
{
    return g_strconcat(run_get_policy_label(run, candidate->spec),
                       candidate->is_current ? " (yours)" : "", nullptr);
}

/* Returns the policy of `candidate` as a C expression, or "" if the search did not select it. */
static const char *get_policy_expression(const struct run *run,
                                         const struct tuning_candidate *candidate)
{
    const struct tuned_policy *policy = metadata_find_tuned_policy(&run->metadata, candidate->spec);
    return policy ? policy->expression : "";
}

static void add_tuning_description(struct document *document, const struct run *run,
                                   const GArray *candidates)
{
    document->introduction =
        "A growth rule trades time against unused memory. This search counts many rules "
        "that grow by a constant factor, times the best of them, and lists those that no "
        "other beats on both. In a rule's name, factor multiplies the capacity, min is the "
        "first capacity, and shrink is how full it must stay to keep its memory.";
    g_string_assign(document->description, "Each rule ran ");
    append_workload_description(document->description, run);
    g_string_append(document->description, ".\n");
    for (size_t i = 0; i < candidates->len; i++) {
        const struct tuning_candidate *candidate = get_tuning_candidate(candidates, i);
        if (candidate->is_current)
            append_subject_description(document->description, run, "Yours",
                                       (struct subject_id){.name = candidate->spec},
                                       run_get_policy_label(run, candidate->spec));
    }
}

static const char *get_layout_name(const struct inline_candidate *candidate)
{
    return candidate ? candidate->layout : "";
}

static struct table *build_tuning_data_table(const struct run *run, const GArray *candidates,
                                             const struct inline_recommendation *layouts)
{
    struct table *table = table_new("subject|>ns_per_op|>waste_share|>reallocs|expression|present|"
                                    "fastest_layout|leanest_layout");
    for (size_t i = 0; i < candidates->len; i++) {
        const struct tuning_candidate *candidate = get_tuning_candidate(candidates, i);
        if (!is_candidate_listed(candidate))
            continue;
        table_add_cell(table, candidate->spec);
        table_add_raw_number(table, candidate->time.median);
        table_add_raw_number(table, candidate->unused_fraction);
        table_add_raw_number(table, candidate->realloc_count);
        table_add_cell(table, get_policy_expression(run, candidate));
        table_add_cell(table, candidate->is_current ? "yes" : "no");
        table_add_cell(table, get_layout_name(layouts->fastest));
        table_add_cell(table, get_layout_name(layouts->lowest_memory));
    }
    return table;
}

static void add_frontier_table(struct document *document, const struct run *run,
                               const GArray *candidates)
{
    struct table *table = table_new("policy|>warm ns/op|>mean waste|as C, or for expr:");
    for (size_t i = 0; i < candidates->len; i++) {
        const struct tuning_candidate *candidate = get_tuning_candidate(candidates, i);
        if (!is_candidate_listed(candidate))
            continue;
        g_autofree char *label = format_candidate_label(run, candidate);
        table_add_subject_label_cell(table, label);
        table_add_number(table, candidate->time.median, format_real(candidate->time.median).text,
                         "");
        table_add_number(table, candidate->unused_fraction, format_unused_percent(candidate).text,
                         "%");
        table_add_cell(table, get_policy_expression(run, candidate));
    }
    document_add_table(document, VISIBLE_IN_TERMINAL, "The frontier, leanest first",
                       "Time is the geometric mean over the cases. Waste is the mean share of "
                       "allocated bytes that hold no item, in the case where that is highest.",
                       table);
}

static void add_candidate_chart(struct document *document, const struct run *run,
                                const GArray *candidates)
{
    struct chart *chart = chart_new("frontier", "Time against waste", CHART_SCATTER,
                                    "mean waste, in the case with the most (% of allocated bytes)",
                                    "ns per op, warm (geometric mean)");
    for (size_t i = 0; i < candidates->len; i++) {
        const struct tuning_candidate *candidate = get_tuning_candidate(candidates, i);
        g_autofree char *label = format_candidate_label(run, candidate);
        /* All search results have the same prefix, so their points show only the parameters. */
        const char *colon = strchr(candidate->spec, ':');
        const char *point_label = colon && !candidate->is_current ? colon + 1 : label;
        struct chart_line *line =
            chart_add_line(chart, point_label, label, get_palette_line_style(i));
        chart_add_point(chart, line, 100 * candidate->unused_fraction, candidate->time);
    }
    add_frontier_chart(document, chart, "waste");
}

struct document *build_tune_report(const struct run *run)
{
    g_auto(TuningRecommendation) policies = recommend_tuned_policies(run);
    g_auto(InlineRecommendation) layouts = recommend_inline_capacity(run);
    g_autofree char *title =
        g_strdup_printf("growbench tune: %zu policies modelled, %u timed",
                        run->metadata.tuning.searched_count, policies.candidates->len);
    struct document *document = document_new(title);
    document->data = build_tuning_data_table(run, policies.candidates, &layouts);
    add_tuning_description(document, run, policies.candidates);
    add_policy_findings(document, run, &policies);
    add_frontier_table(document, run, policies.candidates);
    add_inline_capacity_section(document, run, &layouts);
    add_candidate_chart(document, run, policies.candidates);
    add_failed_and_skipped_case_tables(document, run);
    return document;
}
