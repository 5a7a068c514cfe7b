#include "report/sections/record/record_report.h"

#include "report/cells.h"
#include "report/sections/record/call_site_tables.h"
#include "report/sections/record/limitation_findings.h"
#include "report/sections/record/recommendation_findings.h"
#include "report/sections/record/verdict_findings.h"

struct document *build_record_report(const struct run *run)
{
    const struct profile *profile = &run->profile;
    g_autofree char *title = g_strdup_printf("Arrays in %s: %s ms of CPU time, %s of peak memory",
                                             profile->program_name, format_ms(profile->cpu_ms).text,
                                             format_bytes((double)profile->peak_rss_bytes).text);
    struct document *document = document_new(title);
    document->introduction =
        "growbench profiled the call sites at which this program's arrays grow or shift their "
        "elements, and estimated what a change to each would save.";
    const struct profile_assessment assessment = assess_profile(profile);
    add_recommendation_findings(document, profile, &assessment);
    add_verdict_findings(document, profile, &assessment);
    add_profile_limitations(document, profile, &assessment.limitations);
    add_call_site_tables(document, profile);
    return document;
}
