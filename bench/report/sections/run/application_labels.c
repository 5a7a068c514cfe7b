#include "report/sections/run/application_labels.h"

#include "report/sections/series_labels.h"
#include "util/intern.h"

const char *format_workload_and_size(const struct application_case *application_case)
{
    const struct series_group *group = application_case->group;
    const char *name =
        application_case->has_multiple_elem_sizes ? format_group_title(group) : group->workload;
    g_autofree char *label =
        g_strdup_printf("%s (%s)", name, format_size(application_case->n).text);
    return intern_string(label);
}

const char *format_ranked_workloads(const struct application_ranking *applications)
{
    const struct application_case *first = application_ranking_get_case(applications, 0);
    const guint case_count = applications->cases->len;
    if (case_count == 1)
        return format_workload_and_size(first);

    bool has_one_case_per_workload = true, has_single_size = true;
    for (size_t i = 1; i < case_count; i++) {
        const struct application_case *current = application_ranking_get_case(applications, i),
                                      *previous = application_ranking_get_case(applications, i - 1);
        has_one_case_per_workload &= current->group->workload != previous->group->workload;
        has_single_size &= current->n == first->n;
    }
    g_autoptr(GString) label = g_string_new(nullptr);
    g_string_printf(label, has_one_case_per_workload ? "the %u jobs" : "%u cases of the jobs",
                    case_count);
    if (has_single_size)
        g_string_append_printf(label, " at n = %s", format_size(first->n).text);
    return intern_string(label->str);
}
