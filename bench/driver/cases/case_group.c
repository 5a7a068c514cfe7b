#include "driver/cases/case_group.h"

#include "util/names.h"
#include "util/number.h"
#include "workload/applications.h"

#include <string.h>

static const char *const default_values[AXIS_COUNT] = {
    [AXIS_POLICY] = "cpython,cpython-3.6,doubling,exact-fit",
    [AXIS_CONTAINER] = "",
    [AXIS_WORKLOAD] = "append",
    /* The default sizes are powers of ten and intermediate values. No size is a power of two. */
    [AXIS_N] = "10,33,100,300,1e3,3e3,1e4,33e3,1e5,3e5,1e6",
    [AXIS_ELEM_SIZE] = "own",
    [AXIS_LAYOUT] = "flat",
    [AXIS_RESIZE_METHOD] = "own",
    [AXIS_ALLOCATOR] = "system",
};

struct group_expansion {
    const struct case_group *group;
    const struct axes *overrides;
    struct case_list *list;
    struct axes axes; /* The effective values: every axis is set, with one value per entry. */
};

static bool is_axis_overridden(const struct group_expansion *expansion, enum axis axis)
{
    return expansion->overrides->values[axis] != nullptr;
}

/*
 * Returns a new array of the values of `axis` from the first of these that sets it:
 * `expansion->overrides`, `expansion->group` and `default_values`.
 */
static char **resolve_axis_values(const struct group_expansion *expansion, enum axis axis)
{
    const struct axes *group_axes = &expansion->group->axes;
    if (is_axis_overridden(expansion, axis))
        return axes_split_values(expansion->overrides, axis);
    if (group_axes->values[axis])
        return axes_split_values(group_axes, axis);
    /* The default policies are omitted if the group lists containers or --peer names an adapter. */
    if (axis == AXIS_POLICY &&
        (group_axes->values[AXIS_CONTAINER] || axes_have_adapter(expansion->overrides)))
        return g_new0(char *, 1);
    return g_strsplit(default_values[axis], ",", -1);
}

static bool parse_axis_size(const char *option, const char *text, size_t *size, GError **error)
{
    const bool is_digit_group =
        text[0] == '0' && strlen(text) == 3 && strspn(text, "0123456789") == 3;
    if (is_digit_group)
        return FAIL(
            error, EXIT_USAGE,
            "%s: '%s' after a comma is ambiguous; commas separate sizes, so write 1000 or 1e3",
            option, text);
    if (!parse_size_option(option, text, size, error))
        return false;
    if (*size > PTRDIFF_MAX)
        return FAIL(error, EXIT_USAGE,
                    "%s %s: overflow: an array cannot exceed PTRDIFF_MAX bytes; use at most %td",
                    option, text, PTRDIFF_MAX);
    return true;
}

/*
 * Parses `text`, a value of --elem-size. Sets `*elem_size` to 0 for "own", which selects the
 * workload's element size.
 */
static bool parse_elem_size(const char *text, size_t *elem_size, GError **error)
{
    *elem_size = 0;
    if (strcmp(text, "own") == 0)
        return true;
    if (!parse_axis_size("--elem-size", text, elem_size, error))
        return false;
    if (*elem_size == 0)
        return FAIL(error, EXIT_USAGE, "--elem-size 0: an element must have at least 1 byte");
    return true;
}

static bool set_case_policy(struct bench_case *bench_case, const char *spec,
                            bool is_from_command_line, GError **error)
{
    bench_case->policy_spec = policy_spec_open(spec, is_from_command_line, error);
    if (!bench_case->policy_spec)
        return false;
    bench_case->subject = get_policy_subject(bench_case->policy_spec);
    return true;
}

static bool set_case_container(struct bench_case *bench_case, const char *spec,
                               bool is_from_command_line, GError **error)
{
    bench_case->subject = subject_open_container(spec, is_from_command_line, error);
    if (!bench_case->subject)
        return false;
    bench_case->policy_spec = policy_spec_open(bench_case->subject->model_policy, false, error);
    return bench_case->policy_spec != nullptr;
}

/*
 * Sets `bench_case->workload`. Opens each `spec` only once, and caches the workload in
 * `workloads_by_spec`.
 */
static bool set_case_workload(struct bench_case *bench_case, const char *spec,
                              const struct group_expansion *expansion, GError **error)
{
    GHashTable *workloads = expansion->list->workloads_by_spec;
    bench_case->workload = g_hash_table_lookup(workloads, spec);
    if (bench_case->workload)
        return true;
    const char *directory =
        is_axis_overridden(expansion, AXIS_WORKLOAD) ? nullptr : expansion->group->directory;
    bench_case->workload = workload_open(spec, directory, error);
    if (!bench_case->workload)
        return false;
    g_hash_table_insert(workloads, g_strdup(spec), bench_case->workload);
    return true;
}

static bool set_case_resize_method(struct bench_case *bench_case, const char *name, GError **error)
{
    bench_case->uses_default_resize_method = strcmp(name, "own") == 0;
    if (bench_case->uses_default_resize_method)
        return true;
    const int index = name_require_index("resize method", name, resize_method_names, error);
    if (index < 0)
        return false;
    bench_case->resize_method = (enum grow_move)index;
    return true;
}

static bool set_case_allocator(struct bench_case *bench_case, const char *name, GError **error)
{
    const int index = name_require_index("allocator", name, allocator_names, error);
    if (index < 0)
        return false;
    bench_case->allocator = &allocators[index];
    return true;
}

static bool set_axis_value(struct bench_case *bench_case, enum axis axis, const char *value,
                           const struct group_expansion *expansion, GError **error)
{
    switch (axis) {
    case AXIS_POLICY:
        return set_case_policy(bench_case, value, is_axis_overridden(expansion, axis), error);
    case AXIS_CONTAINER:
        return set_case_container(bench_case, value, is_axis_overridden(expansion, axis), error);
    case AXIS_WORKLOAD:
        return set_case_workload(bench_case, value, expansion, error);
    case AXIS_N:
        return parse_axis_size("-n", value, &bench_case->n, error);
    case AXIS_ELEM_SIZE:
        return parse_elem_size(value, &bench_case->key.elem_size, error);
    case AXIS_LAYOUT:
        return layout_parse(value, &bench_case->layout, error);
    case AXIS_RESIZE_METHOD:
        return set_case_resize_method(bench_case, value, error);
    case AXIS_ALLOCATOR:
        return set_case_allocator(bench_case, value, error);
    case AXIS_COUNT:
        break;
    }
    g_assert_not_reached();
}

/*
 * Applies the defaults of `bench_case.workload` and the settings of `expansion->group` to
 * `bench_case`, and adds `bench_case` to `expansion->list`.
 */
static bool add_case_with_defaults(const struct group_expansion *expansion,
                                   struct bench_case bench_case, GError **error)
{
    const struct case_group *group = expansion->group;
    const struct workload *workload = bench_case.workload;
    const size_t application_n = workload->kind->application_default_n;
    const bool has_explicit_sizes =
        is_axis_overridden(expansion, AXIS_N) || group->axes.values[AXIS_N];
    if (workload->input)
        bench_case.n = 0;
    else if (application_n && !has_explicit_sizes)
        bench_case.n = application_n;
    if (application_n && bench_case.n > MAX_APPLICATION_ELEMENTS)
        return FAIL(error, EXIT_USAGE,
                    "-n %zu: the application workload %s supports at most %s elements",
                    bench_case.n, workload->name, format_size(MAX_APPLICATION_ELEMENTS).text);

    if (bench_case.key.elem_size == 0)
        bench_case.key.elem_size = workload->elem_size;
    if (group->has_byte_sizes && !is_axis_overridden(expansion, AXIS_N))
        bench_case.n /= bench_case.key.elem_size;
    bench_case.last_layer = group->last_layer;
    bench_case.is_optional = group->is_optional;
    return case_list_add(expansion->list, bench_case, error);
}

/*
 * Adds a case for each combination of values on `remaining_axes`, which ends with AXIS_COUNT. The
 * other axes are already set in `bench_case`. The last axis varies fastest.
 */
static bool add_cases_for_axis_combinations(const struct group_expansion *expansion,
                                            const enum axis *remaining_axes,
                                            struct bench_case bench_case, GError **error)
{
    const enum axis axis = *remaining_axes;
    if (axis == AXIS_COUNT)
        return add_case_with_defaults(expansion, bench_case, error);
    for (char **value = expansion->axes.values[axis]; *value; value++) {
        if (!set_axis_value(&bench_case, axis, *value, expansion, error) ||
            !add_cases_for_axis_combinations(expansion, remaining_axes + 1, bench_case, error))
            return false;
    }
    return true;
}

/* Adds the cases of each subject on `subject_axis`, which is AXIS_POLICY or AXIS_CONTAINER. */
static bool add_subject_cases(const struct group_expansion *expansion, enum axis subject_axis,
                              GError **error)
{
    if (!expansion->axes.values[subject_axis][0])
        return true;
    const enum axis axis_order[] = {AXIS_WORKLOAD,      AXIS_ELEM_SIZE, subject_axis, AXIS_LAYOUT,
                                    AXIS_RESIZE_METHOD, AXIS_ALLOCATOR, AXIS_N,       AXIS_COUNT};
    return add_cases_for_axis_combinations(expansion, axis_order, (struct bench_case){}, error);
}

bool case_group_expand(const struct case_group *group, const struct axes *overrides,
                       struct case_list *list, GError **error)
{
    struct group_expansion expansion = {.group = group, .overrides = overrides, .list = list};
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        expansion.axes.values[axis] = resolve_axis_values(&expansion, axis);
    const bool ok = add_subject_cases(&expansion, AXIS_POLICY, error) &&
                    add_subject_cases(&expansion, AXIS_CONTAINER, error);
    axes_clear(&expansion.axes);
    return ok;
}
