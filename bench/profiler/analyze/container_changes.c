#include "profiler/analyze/container_changes.h"

#include <grow/policy.h>
#include <math.h>
#include <string.h>

static void append_change(struct call_site *call_site, struct call_site_change change)
{
    change.policy_spec = "";
    g_array_append_val(call_site->changes, change);
}

/*
 * Returns whether the source line of the innermost Python frame of `stack` has an operator or a
 * format string that can concatenate, or cannot be read. A call such as str.translate, or a join
 * that runs again after each append, allocates the same blocks as a concatenation.
 */
static bool may_concatenate(const struct call_stack *stack)
{
    g_autofree char *source = nullptr;
    if (!stack->python_path || !g_file_test(stack->python_path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(stack->python_path, &source, nullptr, nullptr))
        return true;
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    return stack->python_line - 1 >= g_strv_length(lines) ||
           g_regex_match_simple("[+%]|\\b(?i:r?f|fr)[\"']|\\.format\\(|\\[\\*",
                                lines[stack->python_line - 1], G_REGEX_RAW, 0);
}

/* Returns whether `call_site` builds its arrays by repeated concatenation, as in s = s + x. */
static bool is_repeated_concatenation(const struct call_site *call_site,
                                      const struct call_site_aggregate *aggregate)
{
    switch (call_site->source.container) {
    case CONTAINER_PYTHON_LIST:
    case CONTAINER_PYTHON_STR:
    case CONTAINER_PYTHON_BYTES:
        return call_site->is_quadratic && may_concatenate(&aggregate->stack);
    case CONTAINER_STD_STRING:
        return call_site->is_quadratic && strstr(aggregate->stack.library_function, "operator+");
    default:
        return false;
    }
}

/* Returns the bytes that Python's allocator uses for a request of `bytes`. */
static double round_up_to_size_class(size_t bytes)
{
    return (double)grow_round_up(bytes, 16);
}

/*
 * Returns the change that stores each finished short list of `aggregate` as a tuple, which has its
 * elements inside the object and no unused capacity.
 */
static struct call_site_change estimate_tuple_change(const struct profile_log *profile_log,
                                                     const struct call_site_aggregate *aggregate)
{
    /* While it is converted, a longer list needs twice its memory. */
    constexpr size_t MAX_LIST_BYTES = 1 << 14;
    /* The results of sys.getsizeof for the empty containers. */
    constexpr size_t LIST_OBJECT_BYTES = 56;
    const size_t tuple_object_bytes = profile_log->header.python_minor_version >= 14 ? 48 : 40;
    struct call_site_change change = {.kind = CHANGE_SHRINK_TO_FIT};
    for (size_t i = 0; i < aggregate->histories->len; i++) {
        const struct array_history *history = call_site_get_history(aggregate, i);
        const struct log_key *key = &profile_log->nodes[history->last_node_id].key;
        if (key->kind != NODE_END || key->requested_bytes > MAX_LIST_BYTES)
            continue;
        const size_t used_bytes = MIN(key->used_bytes, key->requested_bytes);
        const double list_bytes = round_up_to_size_class(LIST_OBJECT_BYTES) +
                                  round_up_to_size_class(key->requested_bytes);
        const double tuple_bytes = round_up_to_size_class(tuple_object_bytes + used_bytes);
        change.saved_wasted_bytes +=
            history->array_count * (double)(key->requested_bytes - used_bytes);
        change.saved_heap_bytes += history->count_at_peak * (list_bytes - tuple_bytes);
    }
    change.saved_resident_bytes = change.saved_heap_bytes;
    return change;
}

void add_container_changes(struct call_site *call_site, const struct profile_log *profile_log,
                           const struct call_site_aggregate *aggregate, double deque_saved_ms)
{
    /* Below these values a change is not listed, even in the CSV output. */
    constexpr double MIN_DEQUE_SAVED_MS = 1;
    constexpr double MIN_TUPLE_SAVED_BYTES = 16 << 10;
    const enum container_type container = call_site->source.container;
    const bool is_deque = container == CONTAINER_STD_DEQUE || container == CONTAINER_RUST_VEC_DEQUE;
    if (deque_saved_ms >= MIN_DEQUE_SAVED_MS && !is_deque)
        append_change(call_site,
                      (struct call_site_change){.kind = CHANGE_DEQUE, .saved_ms = deque_saved_ms});

    if (is_repeated_concatenation(call_site, aggregate)) {
        /* The join copies each array once, in place of all of its resizes. */
        const double growth_count = (double)aggregate->totals.growth_count;
        const double saved_count =
            fmax(0, growth_count - (double)(call_site->arrays - aggregate->unresized_count));
        const double saved_ms = call_site->ms * saved_count / fmax(1, growth_count);
        append_change(call_site, (struct call_site_change){.kind = CHANGE_JOIN,
                                                           .saved_reallocs = saved_count,
                                                           .saved_ms = saved_ms});
    } else if (container == CONTAINER_PYTHON_LIST) {
        const struct call_site_change change = estimate_tuple_change(profile_log, aggregate);
        if (change.saved_wasted_bytes > 0 && change.saved_heap_bytes >= MIN_TUPLE_SAVED_BYTES)
            append_change(call_site, change);
    }
}
