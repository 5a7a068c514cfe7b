#include "report/sections/check/check_report.h"

#include "report/sections/check/check_tables.h"
#include "report/sections/check/gate_scope.h"
#include "report/sections/check/gate_summary.h"
#include "report/sections/ratio_chart.h"

static void add_time_ratio_chart(struct document *document, const struct gate_result *gate)
{
    struct chart *chart = ratio_chart_new("gate", "The change against its base",
                                          "time after the change over time before it");
    for (size_t i = 0; i < gate->checks->len; i++) {
        const struct check_result *check = gate_result_get_check(gate, i);
        if (check->cause != CAUSE_TIME)
            continue;
        g_autofree char *case_name = case_key_format(&check->result->key);
        ratio_chart_add_case(chart, case_name, &check->time);
    }
    document_select_chapter(document, "Times", nullptr);
    add_ratio_chart(document, chart, "The change", &gate->time_verdicts);
}

struct document *build_check_report(const struct run *run)
{
    g_auto(GateResult) gate = evaluate_gate(run);
    const char *base_ref = run->metadata.gate.base_ref;
    g_autofree char *title =
        g_strconcat("growbench check", *base_ref ? " against " : "", base_ref, nullptr);
    struct document *document = document_new(title);
    add_gate_summary(document, run, &gate);
    add_gate_scope_section(document, run, &gate);
    add_check_tables(document, run, &gate);
    add_time_ratio_chart(document, &gate);
    return document;
}
