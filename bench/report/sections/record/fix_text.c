#include "report/sections/record/fix_text.h"

#include <math.h>
#include <stddef.h>

static const char *get_head_shift_fix(enum container_type container, bool is_pop)
{
    switch (container) {
    case CONTAINER_PYTHON_LIST:
    case CONTAINER_PYTHON_BYTEARRAY:
    case CONTAINER_PYTHON_ARRAY:
        return is_pop ? "use collections.deque and popleft()"
                      : "use collections.deque and appendleft()";
    case CONTAINER_STD_VECTOR:
        return is_pop ? "use std::deque and pop_front()" : "use std::deque and push_front()";
    case CONTAINER_RUST_VEC:
        return is_pop ? "use VecDeque and pop_front()" : "use VecDeque and push_front()";
    default:
        return is_pop ? "advance an offset instead of moving the rest"
                      : "use a ring buffer, or fill from the end with an offset";
    }
}

static const char *get_removal_fix(const struct call_site_source *source)
{
    switch (source->language) {
    case LANGUAGE_CXX:
        return "remove in one pass, with std::erase_if";
    case LANGUAGE_RUST:
        return "remove in one pass, with retain()";
    case LANGUAGE_PYTHON:
        return "remove in one pass with a comprehension, or use a dict or set";
    default:
        return "remove in one pass that compacts the array";
    }
}

static const char *get_shift_fix(const struct call_site *call_site)
{
    const enum shift_op op = call_site->shifts.dominant_op;
    /* A loop that could not be measured may also be at the head. */
    if (isnan(call_site->shifts.count) && (op == SHIFT_REMOVAL || op == SHIFT_INSERT))
        return "at the head, use std::deque; elsewhere, make all changes in one pass";
    switch (op) {
    case SHIFT_REMOVAL:
        return get_removal_fix(&call_site->source);
    case SHIFT_INSERT:
        return "append and sort once, or use a heap or a tree";
    default:
        return get_head_shift_fix(call_site->source.container, op == SHIFT_HEAD_POP);
    }
}

static const char *get_join_fix(enum container_type container)
{
    switch (container) {
    case CONTAINER_PYTHON_STR:
        return "collect the pieces in a list and \"\".join() them";
    case CONTAINER_PYTHON_BYTES:
        return "accumulate the pieces in a bytearray";
    case CONTAINER_PYTHON_LIST:
        return "use append() or += instead of a = a + b";
    default:
        return "append in place instead of concatenating";
    }
}

static const char *get_shrink_fix(enum container_type container)
{
    switch (container) {
    case CONTAINER_PYTHON_LIST:
        return "build each list with a comprehension and keep it as a tuple";
    case CONTAINER_UNKNOWN:
        return "shrink each array to its length once it is complete";
    default:
        return "call shrink_to_fit() once each array is complete";
    }
}

static bool is_rust_container(enum container_type container)
{
    return container == CONTAINER_RUST_VEC || container == CONTAINER_RUST_STRING ||
           container == CONTAINER_RUST_VEC_DEQUE;
}

/* Returns a new phrase that asks for an initial capacity of `capacity`, a number or a name. */
static char *format_preallocation_fix(enum container_type container, const char *capacity)
{
    if (is_rust_container(container))
        return g_strdup_printf("create it with %s::with_capacity(%s)",
                               container_type_names[container], capacity);
    if (container == CONTAINER_UNKNOWN)
        return g_strdup_printf("use an initial capacity of %s", capacity);
    return g_strdup_printf("call reserve(%s) before the first append", capacity);
}

static char *format_inline_fix(enum container_type container, double capacity)
{
    if (container == CONTAINER_STD_VECTOR)
        return g_strdup_printf("use a small vector, such as absl::InlinedVector<T, %g>", capacity);
    if (container == CONTAINER_RUST_VEC)
        return g_strdup_printf("use a small vector, such as SmallVec<[T; %g]>", capacity);
    return g_strdup_printf("give each array an inline capacity of %g", capacity);
}

/* Returns the `value` of `change` in the container's own unit, which for a string is bytes. */
static double get_change_capacity(const struct call_site *call_site,
                                  const struct call_site_change *change)
{
    const enum container_type container = call_site->source.container;
    const bool is_string = container == CONTAINER_STD_STRING || container == CONTAINER_RUST_STRING;
    return is_string ? change->value * (double)call_site->elem_size : change->value;
}

char *format_fix_text(const struct recommendation *recommendation)
{
    const struct call_site *call_site = recommendation->call_site;
    const struct call_site_change *change = recommendation->change;
    const enum container_type container = call_site->source.container;
    if (!change && recommendation->diagnosis == DIAGNOSIS_ELEMENT_SHIFT)
        return g_strdup(get_shift_fix(call_site));
    if (!change)
        return g_strdup(call_site->source.language == LANGUAGE_PYTHON
                            ? "append the pieces to a list, and build the result once"
                            : "grow geometrically, or build the array in one step");
    switch (change->kind) {
    case CHANGE_FACTOR:
        return g_strdup_printf("grow the capacity by a factor of %g", change->value);
    case CHANGE_INITIAL_CAPACITY: {
        g_autofree char *capacity = g_strdup_printf("%g", get_change_capacity(call_site, change));
        return format_preallocation_fix(container, capacity);
    }
    case CHANGE_RESERVE:
        return container == CONTAINER_UNKNOWN
                   ? g_strdup("allocate the final length in advance, if it is known")
                   : format_preallocation_fix(container, "final_length");
    case CHANGE_INLINE:
        return format_inline_fix(container, get_change_capacity(call_site, change));
    case CHANGE_DEQUE:
        return g_strdup(get_shift_fix(call_site));
    case CHANGE_SHRINK_TO_FIT:
        return g_strdup(get_shrink_fix(container));
    case CHANGE_REMOVE_RESERVE:
        return g_strdup("remove the reserve, which defeats amortized growth");
    case CHANGE_JOIN:
        return g_strdup(get_join_fix(container));
    case CHANGE_KIND_COUNT:
        break;
    }
    unreachable();
}
