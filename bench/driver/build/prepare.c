#include "driver/build/prepare.h"

#include "driver/build/adapter.h"
#include "driver/build/builtin_modules.h"
#include "driver/build/layout_module.h"

bool check_elem_size_timeable(size_t elem_size, GError **error)
{
    static const char supported_sizes[] =
#define ELEMENT_SIZE(bytes) " " #bytes
#include "protocol/element_sizes.def"
        ;
    switch (elem_size) {
#define ELEMENT_SIZE(bytes) case bytes:
#include "protocol/element_sizes.def"
        return true;
    default:
        return FAIL(error, EXIT_USAGE,
                    "cannot time %zu-byte elements; give --elem-size one of%s (growbench count "
                    "accepts any size)",
                    elem_size, supported_sizes);
    }
}

static bool check_elem_sizes(const struct case_list *list, GError **error)
{
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        if (!check_elem_size_timeable(bench_case->key.elem_size, error))
            return false;
    }
    return true;
}

static bool set_case_modules(struct bench_case *bench_case, GError **error)
{
    const size_t elem_size = bench_case->key.elem_size;
    bench_case->module = subject_ensure_module(bench_case->subject, elem_size, error);
    if (!bench_case->module) {
        if (!bench_case->is_optional || error_get_exit_status(*error) != EXIT_USAGE)
            return false;
        g_clear_error(error);
        bench_case->module = MODULE_NOT_COMPILED;
    }
    bench_case->layout_module = layout_ensure_module(&bench_case->layout, elem_size, error);
    return bench_case->layout_module != nullptr;
}

bool case_list_build_modules(struct case_list *list, GError **error)
{
    if (!check_elem_sizes(list, error))
        return false;
    for (size_t i = 0; i < list->cases->len; i++) {
        if (!set_case_modules(list->cases->pdata[i], error))
            return false;
    }
    return builtin_modules_build_missing(list->cases, error);
}

/*
 * Sets the error code of each simulation in `list` that has `exceeded_max_size` to EXIT_UNMEASURED,
 * so that exceeding a policy's max= skips the case instead of causing a usage error.
 */
static void downgrade_max_size_errors(struct case_list *list)
{
    for (size_t i = 0; i < list->cases->len; i++) {
        const struct bench_case *bench_case = list->cases->pdata[i];
        if (bench_case->simulation->exceeded_max_size)
            bench_case->simulation->error->code = EXIT_UNMEASURED;
    }
}

bool case_list_prepare_for_timing(struct case_list *list, const struct axes *overrides,
                                  GError **error)
{
    if (!check_elem_sizes(list, error) || !case_list_simulate(list, error))
        return false;
    if (!axes_have_size_or_workload(overrides))
        downgrade_max_size_errors(list);
    if (!case_list_check_simulations(list, EXIT_FINDING, error) ||
        !case_list_check_simulations(list, EXIT_USAGE, error))
        return false;
    return case_list_build_modules(list, error);
}
