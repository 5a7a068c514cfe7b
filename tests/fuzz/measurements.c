/* Fuzzes the readers of measurements.csv, ladders.csv and baselines, and report generation. */
#include "results/measurements.h"
#include "fuzz.h"
#include "report/chart/layout.h"
#include "report/output/output.h"
#include "report/report.h"
#include "results/growth_steps.h"
#include "util/intern.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const enum run_kind kinds[] = {RUN_KIND_RUN, RUN_KIND_CHECK, RUN_KIND_COMPARE};
    g_autoptr(Input) input = input_open(write_input_file(data, size), nullptr);
    g_autoptr(Run) run = run_new();
    g_autoptr(GError) error = nullptr;
    size_t row_count;
    growth_steps_read(input, run, &row_count, nullptr);
    const bool ok = measurements_read(input, run, &row_count, &error);
    check_error_contract(ok, error);
    if (!ok)
        return 0;

    run->metadata.kind = kinds[size % G_N_ELEMENTS(kinds)];
    run->metadata.comparison.subjects[1].name = intern_string("doubling");
    run->metadata.pair_design.block_size = 2;
    g_autoptr(Document) document = build_report(run);
    g_string_free(document_render_markdown(document), true);
    for (size_t i = 0; i < document->charts->len; i++) {
        struct gnuplot_script script = chart_build_script(document->charts->pdata[i]);
        gnuplot_script_clear(&script);
    }
    return 0;
}
