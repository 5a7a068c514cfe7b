#include "report/sections/run/run_report.h"

#include "report/sections/case_outcomes.h"
#include "report/sections/run/application_findings.h"
#include "report/sections/run/application_tables.h"
#include "report/sections/run/case_tables.h"
#include "report/sections/run/core_findings.h"
#include "report/sections/run/focus_findings.h"
#include "report/sections/run/growth_charts.h"
#include "report/sections/run/metric_charts.h"
#include "report/sections/run/pop_findings.h"
#include "report/sections/run/recommendation_findings.h"
#include "report/sections/run/workload_findings.h"
#include "report/sections/series_lines.h"
#include "report/text.h"

static struct document *create_run_report_document(const struct run *run)
{
    const char *cpu = run->metadata.properties[PROPERTY_CPU];
    if (!*cpu)
        cpu = "an unnamed CPU";
    g_autofree char *title =
        run_is_brief(run) ? g_strdup_printf("How should a dynamic array grow? Measured on %s", cpu)
                          : g_strdup_printf("growbench: %u case%s on %s", run->results->len,
                                            get_plural_suffix(run->results->len), cpu);
    struct document *document = document_new(title);
    document->introduction =
        "A dynamic array, such as Python's list or C++'s std::vector, keeps its items side by side "
        "in one block of memory. When the block is full, the array needs a larger one, and its "
        "growth rule says how much larger. Small steps mean frequent resizes, and large steps "
        "leave memory unused. The program growbench measures that trade.";
    assign_palette_indices(document, run);
    document->data = build_case_data_table(run);
    return document;
}

static void add_chart_chapters(struct document *document, const GPtrArray *groups, bool is_brief)
{
    const struct series_group *main_group = find_core_operation_group(groups, CORE_APPEND);
    if (!main_group)
        main_group = series_groups_find_by_workload(groups, "");
    if (!main_group)
        return;
    document_select_chapter(
        document, "Why",
        "A slot is the room for one item. An append into a spare slot only writes the item, but an "
        "append to a full array needs a realloc, which may copy every item. If each realloc "
        "adds a share of the size, a larger array costs more to copy but is resized less often. "
        "The two cancel, so the mean cost of an append levels off. That is amortised O(1).");
    add_growth_charts(document, main_group);
    const bool has_pop_chart = add_pop_chart(document, groups);

    document_select_chapter(document, "Size by size",
                            "An op is one call, such as an append, and n is the number of items.");
    add_metric_charts(document, groups, main_group, is_brief, has_pop_chart);
}

struct document *build_run_report(const struct run *run)
{
    g_autoptr(GPtrArray) groups = series_groups_new(run);
    g_autoptr(ApplicationRanking) applications = application_ranking_new(groups);

    /* In a brief report, the terminal has no other table that shows containers. */
    struct core_operations core = select_core_operations(groups, run_is_brief(run));
    const bool is_brief = run_is_brief(run) && core.series[CORE_APPEND]->len;

    struct document *document = create_run_report_document(run);
    add_core_operation_tables(document, &core);
    add_pop_findings(document, groups);
    add_append_complexity_finding(document, &core);
    add_skipped_workload_findings(document, applications);
    add_policy_recommendation(document, applications, core.series[CORE_APPEND]);
    add_application_workload_findings(document, applications, is_brief);
    add_overall_speedup_findings(document, applications);
    if (!is_brief) {
        add_workload_findings(document, groups);
        add_terminal_case_tables(document, run, groups);
    }
    add_failed_and_skipped_case_tables(document, run);

    add_application_workload_chapter(document, run, applications, is_brief);
    add_chart_chapters(document, groups, is_brief);
    add_focus_comparisons(document, run, groups);
    add_reference_findings(document, groups);
    add_case_chapter(document, groups);
    core_operations_clear(&core);
    return document;
}
