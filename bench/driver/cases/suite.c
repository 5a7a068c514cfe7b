#include "driver/cases/suite.h"

#include "driver/cases/suite_file.h"
#include "util/names.h"
#include "util/paths.h"

#include <string.h>

char **suite_list_names(void)
{
    return list_data_files("suites", ".ini");
}

/*
 * Reads `suite`, a built-in suite's name or a path. Resolves a relative path against `directory`,
 * or against the working directory if `directory` is NULL.
 */
static struct suite_file *open_suite(const char *suite, const char *directory, GError **error)
{
    const bool is_path = strpbrk(suite, "/.") != nullptr;
    if (is_path) {
        g_autofree char *path =
            directory ? g_canonicalize_filename(suite, directory) : g_strdup(suite);
        return suite_file_read(path, error);
    }
    g_auto(GStrv) names = suite_list_names();
    const int index = name_require_index("suite", suite, (const char *const *)names, error);
    if (index < 0)
        return nullptr;
    g_autofree char *relative_path = g_strdup_printf("suites/%s.ini", names[index]);
    g_autofree char *path = get_data_path(relative_path);
    return suite_file_read(path, error);
}

char *suite_read_summary(const char *suite)
{
    g_autoptr(SuiteFile) file = open_suite(suite, nullptr, nullptr);
    return file ? g_strdup(file->summary) : nullptr;
}

static bool add_group_cases(struct case_list *list, const struct suite_file *file,
                            const char *suite, const struct axes *overrides, GError **error)
{
    for (size_t i = 0; i < file->groups->len; i++) {
        const struct suite_group *group = &g_array_index(file->groups, struct suite_group, i);
        if (!case_group_expand(&group->cases, overrides, list, error)) {
            /*
             * Name the group only if `overrides` is empty. Otherwise the invalid value may be from
             * the command line.
             */
            if (axes_are_empty(overrides))
                g_prefix_error(error, "suite %s, [%s]: ", suite, group->name);
            return false;
        }
    }
    return true;
}

static bool add_included_suites(struct case_list *list, const struct suite_file *file,
                                const char *suite, const struct axes *overrides, GError **error)
{
    for (char **name = file->includes; name && *name; name++) {
        g_autoptr(SuiteFile) included_file = open_suite(*name, file->directory, error);
        if (!included_file)
            return false;
        if (included_file->includes)
            return FAIL(error, EXIT_USAGE,
                        "suite %s includes %s, which has includes of its own; nesting is not "
                        "supported, so include those suites directly",
                        suite, *name);
        if (!add_group_cases(list, included_file, *name, overrides, error))
            return false;
    }
    return true;
}

static bool add_suite_cases(struct case_list *list, const char *suite, const struct axes *overrides,
                            GError **error)
{
    g_autoptr(SuiteFile) file = open_suite(suite, nullptr, error);
    if (!file)
        return false;
    list->budget_seconds = file->budget_seconds;
    list->is_brief = file->is_brief;
    if (file->focus) {
        list->focus = subject_open_spec(file->focus, false, error);
        if (!list->focus) {
            g_prefix_error(error, "suite %s, focus: ", suite);
            return false;
        }
    }
    if (!add_included_suites(list, file, suite, overrides, error) ||
        !add_group_cases(list, file, suite, overrides, error))
        return false;
    if (list->cases->len == 0)
        return FAIL(error, EXIT_USAGE, "suite %s has no cases", suite);
    return true;
}

struct case_list *suite_expand(const char *suite, const struct axes *overrides, GError **error)
{
    g_autoptr(CaseList) list = case_list_new();
    const bool ok = suite ? add_suite_cases(list, suite, overrides, error)
                          : case_group_expand(&CASE_GROUP_INIT, overrides, list, error);
    return ok ? g_steal_pointer(&list) : nullptr;
}

/* Returns the AXIS_N values of the first group of `file` that lists `workload`, or NULL. */
static char **find_workload_sizes(const struct suite_file *file, const char *workload)
{
    for (size_t i = 0; i < file->groups->len; i++) {
        const struct axes *axes = &g_array_index(file->groups, struct suite_group, i).cases.axes;
        g_auto(GStrv) workloads = axes_split_values(axes, AXIS_WORKLOAD);
        if (name_find_index(workload, (const char *const *)workloads) >= 0)
            return axes->values[AXIS_N];
    }
    return nullptr;
}

struct case_list *suite_expand_with_reduced_sizes(const char *default_suite,
                                                  const struct axes *overrides, GError **error)
{
    if (!overrides->values[AXIS_WORKLOAD])
        return suite_expand(default_suite, overrides, error);
    g_autoptr(SuiteFile) reduced_suite = open_suite(REDUCED_SUITE, nullptr, error);
    if (!reduced_suite)
        return nullptr;

    g_autoptr(CaseList) list = case_list_new();
    g_auto(GStrv) workloads = axes_split_values(overrides, AXIS_WORKLOAD);
    for (char **workload = workloads; *workload; workload++) {
        struct axes workload_overrides = *overrides;
        workload_overrides.values[AXIS_WORKLOAD] = (char *[]){*workload, nullptr};
        struct case_group group = CASE_GROUP_INIT;
        group.axes.values[AXIS_N] = find_workload_sizes(reduced_suite, *workload);
        if (!case_group_expand(&group, &workload_overrides, list, error))
            return nullptr;
    }
    return g_steal_pointer(&list);
}
