#include "policy/lint/finding.h"

#include "model/simulation.h"
#include "util/number.h"

size_t lint_count_faults(const struct lint_result *result)
{
    size_t fault_count = 0;
    for (enum lint_kind kind = 0; kind < LINT_KIND_COUNT; kind++)
        fault_count += lint_is_fault(kind) && lint_has_finding(result, kind);
    return fault_count;
}

const char *lint_get_kind_name(enum lint_kind kind)
{
    static const char *const names[LINT_KIND_COUNT] = {
        [LINT_NO_PROGRESS] = "no progress",
        [LINT_BELOW_NEED] = "below the need",
        [LINT_NOT_MONOTONIC] = "larger array, smaller capacity",
        [LINT_OVERFLOW] = "arithmetic wraps",
        [LINT_QUADRATIC_GROWTH] = "quadratic growth",
        [LINT_SHRINK_THRASH] = "shrink thrash",
        [LINT_QUADRATIC_RESERVE_LOOP] = "quadratic reserve loop",
        [LINT_SMALL_THRASH] = "thrash near empty",
        [LINT_HISTORY_DEPENDENCE] = "depends on how the items arrived",
        [LINT_TOO_LARGE] = "too large to allocate",
    };
    return names[kind];
}

static char *format_invalid_capacity_finding(const struct lint_invalid_capacity *detail,
                                             enum lint_kind kind)
{
    static const char *const op_prefixes[GROW_OP_FREE] = {
        [GROW_OP_INSERT] = "insert ",     [GROW_OP_REPEAT] = "repeat ",
        [GROW_OP_POP] = "the shrink ",    [GROW_OP_POP_FRONT] = "the shrink on a head pop ",
        [GROW_OP_REMOVE] = "the shrink ", [GROW_OP_NEW] = "new ",
        [GROW_OP_RESERVE] = "reserve ",   [GROW_OP_SHRINK] = "shrink to fit "};
    const struct grow_request *request = &detail->request;
    if (kind == LINT_TOO_LARGE)
        return g_strdup_printf(
            "from %s of items, it asks for more than can be addressed, and the array refuses that "
            "overflow",
            format_bytes((double)request->need * (double)request->elem_size).text);

    g_autofree char *request_text = format_request(request);
    GString *text = g_string_new(op_prefixes[request->op]);
    g_string_append_printf(text, "%s gives %zu", request_text, detail->new_capacity);
    if (detail->has_exact_capacity) {
        const wide_int exact = detail->exact_capacity;
        g_string_append_printf(text, " by overflow; with no limit on the arithmetic it is %s%s",
                               exact < 0 ? "-" : "",
                               format_integer(exact < 0 ? -(u128)exact : (u128)exact).text);
    }
    if (detail->affects_next_capacity) {
        const struct grow_request next_request =
            grow_make_append_request(request->capacity + 1, request->elem_size);
        g_autofree char *next_request_text = format_request(&next_request);
        g_string_append_printf(text, "; %s gives %zu", next_request_text, next_request.capacity);
    }
    return g_string_free(text, false);
}

static char *format_capacity_decrease_finding(const struct lint_capacity_drop *detail,
                                              size_t elem_size)
{
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "cap=%zu grows to %zu, but cap=%zu grows to %zu",
                    detail->smaller_capacity, detail->smaller_result, detail->larger_capacity,
                    detail->larger_result);
    if (detail->recovery_capacity)
        g_string_append_printf(text, "; %zu is not reached again until cap=%zu",
                               detail->smaller_result, detail->recovery_capacity);
    g_string_append_printf(text, " (elem=%zu)", elem_size);
    return g_string_free(text, false);
}

static char *format_history_dependence_finding(const struct lint_history_dependence *detail)
{
    const struct grow_request *request = &detail->request;
    return g_strdup_printf("the same cap=%zu and need=%zu give %zu by an append to size=%zu, but "
                           "%zu by %s size=%zu (elem=%zu)",
                           request->capacity, request->need, detail->append_result,
                           request->capacity, detail->request_result,
                           request->op == GROW_OP_EXTEND ? "a bulk add to" : "an insert at",
                           request->size, request->elem_size);
}

static char *format_superlinear_growth_finding(const struct lint_costly_growth *detail,
                                               size_t elem_size)
{
    if (detail->op == GROW_OP_RESERVE)
        return g_strdup("reserve(size + 1) before each append defeats the growth rule: n rounds "
                        "copy on the order of n^2 items");

    GString *text = g_string_new(nullptr);
    if (detail->op == GROW_OP_EXTEND)
        g_string_printf(text, "adding %s at a time",
                        detail->batch_size == 2 ? "two" : format_count(detail->batch_size).text);
    else
        g_string_assign(text, detail->op == GROW_OP_APPEND ? "appending" : "inserting");
    g_string_append_printf(text,
                           " at cap=%zu the step is %zu, and it does not keep pace: by size=%zu, "
                           "%zu resizes have copied the array %.0f times over; while it lags so, "
                           "copying outgrows the data (elem=%zu)",
                           detail->first_capacity, detail->first_step, detail->last_size,
                           detail->resize_count,
                           detail->copied_element_count / (double)detail->last_size, elem_size);
    return g_string_free(text, false);
}

static const char *get_removal_op_name(enum grow_op op)
{
    if (op == GROW_OP_POP)
        return "pop";
    return op == GROW_OP_POP_FRONT ? "head pop" : "remove";
}

static char *format_thrash_finding(const struct lint_thrash *detail, size_t elem_size)
{
    GString *text = g_string_new(nullptr);
    g_string_printf(text,
                    "from a full array of cap=%zu, it soon resizes twice in every %zu append and "
                    "%zu %s ops",
                    detail->capacity, detail->append_count, detail->removal_count,
                    get_removal_op_name(detail->removal_op));
    if (detail->costly_capacity)
        g_string_append_printf(text,
                               "; at cap=%zu too, where each copies the whole array (elem=%zu)",
                               detail->costly_capacity, elem_size);
    else
        g_string_append(text, ", at a constant cost");
    return g_string_free(text, false);
}

static char *format_quadratic_shrink_finding(const struct lint_quadratic_shrink *detail,
                                             size_t elem_size)
{
    return g_strdup_printf("draining an array of cap=%zu resizes it every %zu %ss from size=%zu, "
                           "which is quadratic (elem=%zu)",
                           detail->capacity, detail->removals_per_shrink,
                           get_removal_op_name(detail->removal_op), detail->first_shrink_size,
                           elem_size);
}

char *lint_format_finding(const struct lint_result *result, enum lint_kind kind)
{
    const struct lint_finding *finding = &result->findings[kind];
    switch (finding->detail_type) {
    case LINT_DETAIL_INVALID_CAPACITY:
        return format_invalid_capacity_finding(&finding->invalid_capacity, kind);
    case LINT_DETAIL_THRESHOLD_OVERFLOW:
        return g_strdup_printf("shrink_below at cap=%zu, elem=%zu gives %zu by overflow",
                               finding->threshold_overflow.capacity, finding->elem_size,
                               finding->threshold_overflow.threshold);
    case LINT_DETAIL_CAPACITY_DROP:
        return format_capacity_decrease_finding(&finding->capacity_drop, finding->elem_size);
    case LINT_DETAIL_HISTORY_DEPENDENCE:
        return format_history_dependence_finding(&finding->history_dependence);
    case LINT_DETAIL_COSTLY_GROWTH:
        return format_superlinear_growth_finding(&finding->costly_growth, finding->elem_size);
    case LINT_DETAIL_THRASH:
        return format_thrash_finding(&finding->thrash, finding->elem_size);
    case LINT_DETAIL_QUADRATIC_SHRINK:
        return format_quadratic_shrink_finding(&finding->quadratic_shrink, finding->elem_size);
    case LINT_DETAIL_NONE:
        break;
    }
    g_assert_not_reached();
}
