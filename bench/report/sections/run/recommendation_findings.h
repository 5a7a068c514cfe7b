/* The headline and the findings that recommend a policy. */
#ifndef REPORT_SECTIONS_RUN_RECOMMENDATION_FINDINGS_H
#define REPORT_SECTIONS_RUN_RECOMMENDATION_FINDINGS_H

#include "analysis/application_ranking.h"
#include "report/document.h"

/*
 * Adds the result of recommend_policy() to `document`, as findings and a headline. Adds nothing if
 * the result has fewer than two policies.
 */
void add_policy_recommendation(struct document *document,
                               const struct application_ranking *applications,
                               const GPtrArray *core_series);

#endif
