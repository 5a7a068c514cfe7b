#include "report/sections/compare/compare_report.h"

#include "report/sections/case_names.h"
#include "report/sections/case_outcomes.h"
#include "report/sections/compare/case_tables.h"
#include "report/sections/compare/memory_findings.h"
#include "report/sections/compare/program_findings.h"
#include "report/sections/compare/summary_findings.h"
#include "report/sections/compare/time_findings.h"
#include "report/sections/descriptions.h"
#include "report/sections/ratio_chart.h"
#include "report/sections/series_labels.h"

/*
 * Case names come from B's keys, and a container's key has no layout or resize method. If B is a
 * container, A's label therefore includes A's configuration.
 */
static const char *get_base_label(const struct subject_comparison *comparison)
{
    const struct run *run = comparison->run;
    if (run_get_compared_subject(run, SIDE_HEAD).is_container && comparison->groups->len) {
        const struct series_group *group = comparison->groups->pdata[0];
        for (size_t i = 0; i < group->series->len; i++) {
            const struct series *series = group->series->pdata[i];
            if (case_key_matches_side(run, series->key, SIDE_BASE) &&
                series->uses_primary_allocator)
                return format_series_label(series);
        }
    }
    return run_get_side_label(run, SIDE_BASE);
}

static void append_comparison_description(GString *text, const struct run *run)
{
    append_subject_description(text, run, "A", run_get_compared_subject(run, SIDE_BASE),
                               run_get_side_label(run, SIDE_BASE));
    append_subject_description(text, run, "B", run_get_compared_subject(run, SIDE_HEAD),
                               run_get_side_label(run, SIDE_HEAD));
    g_string_append(text, "Both ran ");
    append_workload_description(text, run);
    g_string_append(text, ".\n");
}

/* Adds a warning for each subject whose name denotes both a policy and a container. */
static void add_ambiguous_name_warnings(struct document *document,
                                        const struct comparison_metadata *metadata)
{
    for (size_t i = 0; i < G_N_ELEMENTS(metadata->subjects); i++) {
        if (!metadata->is_name_ambiguous[i])
            continue;
        const struct subject_id subject = metadata->subjects[i];
        g_autofree char *text = g_strdup_printf(
            subject.is_container
                ? "%c is the library %s. For its rule in growbench's array, write %s."
                : "%c is the policy %s: that rule, in growbench's array. For the "
                  "library itself, write peer:%s.",
            "AB"[i], subject.name, subject.name);
        document_add_warning(document, "Meaning", text);
    }
}

/*
 * Adds a finding if A and B use different resize methods, so that the effect of the methods is not
 * attributed to the policies.
 */
static void add_resize_method_finding(struct document *document,
                                      const struct subject_comparison *comparison)
{
    const char *const *methods = comparison->different_resize_methods;
    if (methods[SIDE_BASE])
        document_add_finding(
            document, "Method",
            "A resizes by %s and B by %s, which is part of any difference in time; "
            "--move gives both the same.",
            methods[SIDE_BASE], methods[SIDE_HEAD]);
}

static void add_time_ratio_chart(struct document *document,
                                 const struct subject_comparison *comparison,
                                 const char *description)
{
    struct chart *chart =
        ratio_chart_new("compare", description, "B's time over A's; left of the line, B is faster");
    for (size_t i = 0; i < comparison->cases->len; i++) {
        const struct case_comparison *compared_case = comparison->cases->pdata[i];
        g_autofree char *case_name =
            format_shared_case_name(comparison->run, compared_case->result);
        ratio_chart_add_case(chart, case_name, &compared_case->time);
    }
    add_ratio_chart(document, chart, "B", &comparison->time_verdicts);
}

struct document *build_compare_report(const struct run *run)
{
    g_auto(SubjectComparison) comparison = compare_subjects(run);
    g_auto(ComparisonSummary) summary = summarize_comparison(&comparison);
    const char *head_label = run_get_side_label(run, SIDE_HEAD);
    g_autofree char *title =
        g_strdup_printf("B, %s, against A, %s", head_label, get_base_label(&comparison));
    struct document *document = document_new(title);
    append_comparison_description(document->description, run);
    append_comparison_headline(document->headline, run, &summary);

    add_ambiguous_name_warnings(document, &run->metadata.comparison);
    add_resize_method_finding(document, &comparison);
    add_predicted_saving_findings(document, &comparison);
    add_application_workload_finding(document, run, &summary);
    add_time_findings(document, &comparison);
    add_memory_findings(document, &comparison);

    add_comparison_tables(document, &comparison);
    add_time_ratio_chart(document, &comparison, title);
    add_failed_and_skipped_case_tables(document, run);
    return document;
}
