#include "report/report.h"

#include "report/sections/check/check_report.h"
#include "report/sections/compare/compare_report.h"
#include "report/sections/machine_table.h"
#include "report/sections/record/record_report.h"
#include "report/sections/run/run_report.h"
#include "report/sections/side_by_side_report.h"
#include "report/sections/tune/tune_report.h"

struct document *build_report(const struct run *run)
{
    static struct document *(*const builders[])(const struct run *run) = {
        [RUN_KIND_RUN] = build_run_report,
        [RUN_KIND_CHECK] = build_check_report,
        [RUN_KIND_COMPARE] = build_compare_report,
        [RUN_KIND_TUNE] = build_tune_report,
        [RUN_KIND_RECORD] = build_record_report};
    struct document *document = builders[run->metadata.kind](run);
    add_machine_table(document, run, nullptr);
    return document;
}

struct document *build_run_comparison_report(const struct run *const runs[2],
                                             const char *const directories[2])
{
    struct document *document = build_side_by_side_report(runs, directories);
    add_machine_table(document, runs[0], runs[1]);
    return document;
}
