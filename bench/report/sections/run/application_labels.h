/* Labels for the cases of application workloads. */
#ifndef REPORT_SECTIONS_RUN_APPLICATION_LABELS_H
#define REPORT_SECTIONS_RUN_APPLICATION_LABELS_H

#include "analysis/application_ranking.h"

/*
 * Returns the workload and size of `application_case` as an interned string, such as "tree (1e6)".
 */
const char *format_workload_and_size(const struct application_case *application_case);

/*
 * Returns an interned label with the number of cases in `applications`, and their size if all have
 * the same n. A single case is labeled by format_workload_and_size(). Requires at least one case.
 */
const char *format_ranked_workloads(const struct application_ranking *applications);

#endif
