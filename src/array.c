/* Executes plans for the layouts that have a single buffer: flat, offset and ring. */
#include "array_internal.h"

#include <grow/small.h>

#include <stdlib.h>

/*
 * The address of `empty_buffer` represents a zero-length buffer, which some policies distinguish
 * from no buffer.
 */
static max_align_t empty_buffer;

const char *grow_status_text(enum grow_status status)
{
    static const char *const descriptions[] = {
        [GROW_OK] = "no error",
        [GROW_ENOMEM] = "out of memory",
        [GROW_EOVERFLOW] = "overflow: more than PTRDIFF_MAX bytes or GROW_SMALL_LIMIT elements",
        [GROW_ERANGE] = "the array is empty, or the index is out of range",
        [GROW_EPOLICY] = "the policy returned a capacity below the required size",
        [GROW_EINVAL] = "the policy is NULL, or the element size is invalid",
    };
    return status <= GROW_EINVAL ? descriptions[status] : "unknown status";
}

size_t grow_compute_shrink_threshold_(const struct grow_policy *policy, size_t capacity,
                                      size_t elem_size)
{
    return grow_get_policy_shrink_threshold(policy, capacity, elem_size);
}

struct grow_resize_result_ grow_expand_buffer_(void *data, size_t capacity, size_t elem_size,
                                               const struct grow_policy *policy,
                                               const struct grow_memory *memory)
{
    if (GROW_UNLIKELY(!policy || !elem_size))
        return (struct grow_resize_result_){nullptr, GROW_EINVAL};

    struct grow_request request = grow_make_append_request(capacity, elem_size);
    request.has_buffer = data != nullptr;
    size_t new_capacity, bytes = capacity * elem_size;
    enum grow_status status = grow_query_policy(policy, &request, &new_capacity);
    if (GROW_UNLIKELY(status != GROW_OK))
        return (struct grow_resize_result_){nullptr, status};
    data = memory->resize(memory->context, bytes ? data : nullptr, new_capacity * elem_size, bytes,
                          bytes, bytes + elem_size);
    return (struct grow_resize_result_){data, data ? new_capacity : GROW_ENOMEM};
}

GROW_INLINE void shift_slots(const struct grow_array *array, size_t from, size_t to, size_t count)
{
    if (count)
        grow_memory_shift_(array->memory, grow_array_get_element_(array, to),
                           grow_array_get_element_(array, from), count * array->elem_size);
}

/* Returns the slot of the element at `index`, wrapping around the end of the buffer. */
GROW_INLINE size_t get_element_slot_index(const struct grow_array *array, size_t head, size_t index)
{
    size_t slot = head + index;
    return slot < array->capacity ? slot : slot - array->capacity;
}

/*
 * Shifts `gap.count` elements from index `gap.from` to index `gap.to`, in contiguous runs that are
 * split where a ring wraps around.
 */
GROW_INLINE void shift_elements(const struct grow_array *array, size_t head, struct grow_shift gap)
{
    while (gap.count) {
        size_t run_length;
        if (gap.to < gap.from) {
            size_t from = get_element_slot_index(array, head, gap.from),
                   to = get_element_slot_index(array, head, gap.to);
            run_length = grow_min(gap.count, array->capacity - grow_max(from, to));
            shift_slots(array, from, to, run_length);
            gap.from += run_length;
            gap.to += run_length;
        } else {
            size_t from_end = get_element_slot_index(array, head, gap.from + gap.count - 1) + 1;
            size_t to_end = get_element_slot_index(array, head, gap.to + gap.count - 1) + 1;
            run_length = grow_min(gap.count, grow_min(from_end, to_end));
            shift_slots(array, from_end - run_length, to_end - run_length, run_length);
        }
        gap.count -= run_length;
    }
}

/*
 * Copies `count` elements from `elements` to `index` of `array`, wrapping around the end of the
 * buffer.
 */
GROW_INLINE void store_elements(const struct grow_array *array, size_t head, size_t index,
                                const char *elements, size_t count)
{
    size_t slot = get_element_slot_index(array, head, index),
           count_before_wrap = grow_min(count, array->capacity - slot);
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): capacity > 0 implies a buffer.
    memcpy(grow_array_get_element_(array, slot), elements, count_before_wrap * array->elem_size);
    if (count_before_wrap < count)
        memcpy(array->data, elements + count_before_wrap * array->elem_size,
               (count - count_before_wrap) * array->elem_size);
}

/*
 * Fills `array` with copies of its first `period` elements. The copied range doubles up to
 * MAX_CACHED_BYTES, so that the source of each copy fits in the CPU cache.
 */
static void repeat_elements(const struct grow_array *array, size_t head, size_t period)
{
    constexpr int MAX_CACHED_BYTES = 16384;
    for (size_t filled_count = period, period_offset = 0; filled_count < array->size;) {
        size_t from = get_element_slot_index(array, head, period_offset);
        size_t run_length = grow_min(grow_min(period - period_offset, array->capacity - from),
                                     array->size - filled_count);
        store_elements(array, head, filled_count, grow_array_get_element_(array, from), run_length);
        filled_count += run_length;
        period_offset += run_length;
        if (period_offset == period) {
            period_offset = 0;
            period = filled_count * array->elem_size <= MAX_CACHED_BYTES ? filled_count : period;
        }
    }
}

/*
 * Resizes `array->data` to `next->capacity`. `used_slot_count` is the index of the last occupied
 * slot plus 1. Returns false, and leaves `array` unchanged, if allocation fails.
 */
GROW_INLINE bool resize_buffer(struct grow_array *array, const struct grow_state *next,
                               size_t used_slot_count)
{
    size_t elem_size = array->elem_size, old_bytes = array->capacity * elem_size;
    const struct grow_memory *memory = array->memory;
    void *data = nullptr;
    if (next->capacity) {
        size_t preserved_count =
            grow_min(used_slot_count, grow_min(array->capacity, next->capacity));
        data = memory->resize(memory->context, old_bytes ? array->data : nullptr,
                              next->capacity * elem_size, old_bytes, preserved_count * elem_size,
                              next->size * elem_size);
        if (!data)
            return false;
    } else {
        memory->release(memory->context, array->data, old_bytes);
    }
    array->data = data;
    array->capacity = next->capacity;
    array->shrink_below = next->shrink_below;
    return true;
}

/*
 * Executes `plan` on `array` and `*head`. If allocation fails, an addition or a reserve returns
 * GROW_ENOMEM with `array` unchanged, and any other op succeeds in the old buffer.
 */
GROW_INLINE enum grow_status execute_operation_plan(struct grow_array *array, size_t *head,
                                                    const struct grow_operation *operation,
                                                    const struct grow_plan *plan,
                                                    const void *elements)
{
    const struct grow_state *next = &plan->next;
    const struct grow_shift *compaction = &plan->compaction;
    const size_t old_size = array->size, preserved_count = grow_min(old_size, next->size);
    const bool is_shrinking = next->capacity < array->capacity;

    if (next->size < old_size)
        shift_elements(array, *head, plan->gap);
    if (is_shrinking)
        shift_slots(array, compaction->from, compaction->to, compaction->count);
    if (next->capacity != array->capacity &&
        !resize_buffer(array, next,
                       (is_shrinking ? next->head : plan->head_before_compaction) +
                           preserved_count)) {
        if (is_shrinking)
            shift_slots(array, compaction->to, compaction->from, compaction->count);
        if (next->size > old_size || operation->op == GROW_OP_RESERVE)
            return GROW_ENOMEM;
        array->size = next->size;
        *head = plan->head_before_compaction;
        return GROW_OK;
    }
    if (!is_shrinking)
        shift_slots(array, compaction->from, compaction->to, compaction->count);
    if (!next->capacity)
        array->data = next->has_buffer ? &empty_buffer : nullptr;
    array->size = next->size;
    *head = next->head;
    if (next->size <= old_size)
        return GROW_OK;

    if (operation->op == GROW_OP_REPEAT) {
        repeat_elements(array, *head, old_size);
    } else if (operation->op == GROW_OP_NEW) {
        store_elements(array, *head, 0, elements, 1);
        repeat_elements(array, *head, 1);
    } else {
        shift_elements(array, *head, plan->gap);
        store_elements(array, *head, operation->op == GROW_OP_INSERT ? operation->index : old_size,
                       elements, operation->count);
    }
    return GROW_OK;
}

/* Plans and executes `operation`. Takes `config.policy` and `config.elem_size` from `array`. */
GROW_INLINE enum grow_status plan_and_execute_operation(struct grow_array *array, size_t *head,
                                                        struct grow_array_config config,
                                                        struct grow_operation operation,
                                                        const void *elements)
{
    bool is_single_element_op = operation.op == GROW_OP_APPEND || operation.op == GROW_OP_INSERT ||
                                operation.op == GROW_OP_POP || operation.op == GROW_OP_POP_FRONT;
    if (!array->policy || !array->elem_size || (is_single_element_op && operation.count != 1))
        return GROW_EINVAL;

    config.policy = array->policy;
    config.elem_size = array->elem_size;
    const struct grow_state state = {
        .size = array->size,
        .capacity = array->capacity,
        .head = *head,
        .shrink_below = array->shrink_below,
        .has_buffer = array->data != nullptr,
    };
    struct grow_plan plan;
    enum grow_status status = grow_plan_operation(&config, &state, &operation, &plan);
    if (status != GROW_OK)
        return status;

    /*
     * If `elements` points into the buffer, a resize or a shift would invalidate the pointer, so
     * the source elements are first copied to `elements_copy`.
     */
    void *elements_copy = nullptr;
    if (elements && plan.next.size > state.size &&
        (uintptr_t)elements - (uintptr_t)array->data < array->capacity * array->elem_size) {
        size_t bytes = (operation.op == GROW_OP_NEW ? 1 : operation.count) * array->elem_size;
        elements_copy = malloc(grow_max(1, bytes));
        if (!elements_copy)
            return GROW_ENOMEM;
        elements = memcpy(elements_copy, elements, bytes);
    }
    status = execute_operation_plan(array, head, &operation, &plan, elements);
    if (elements_copy)
        free(elements_copy);
    return status;
}

enum grow_status grow_array_apply_op_to_copy_(struct grow_array *copy, enum grow_op op,
                                              size_t index, size_t count, const void *elements)
{
    size_t head = 0;
    return plan_and_execute_operation(
        copy, &head, (struct grow_array_config){.layout = GROW_LAYOUT_FLAT},
        (struct grow_operation){.op = op, .index = index, .count = count}, elements);
}

enum grow_status grow_deque_apply_op_to_copy_(struct grow_array *copy, size_t *head,
                                              enum grow_layout layout, enum grow_op op,
                                              size_t index, size_t count, const void *elements)
{
    if (layout != GROW_LAYOUT_OFFSET && layout != GROW_LAYOUT_RING)
        return GROW_EINVAL;
    return plan_and_execute_operation(
        copy, head, (struct grow_array_config){.layout = layout},
        (struct grow_operation){.op = op, .index = index, .count = count}, elements);
}

enum grow_status grow_array_apply_small_op_(struct grow_array *array, size_t inline_capacity,
                                            struct grow_operation operation, const void *elements)
{
    size_t head = 0;
    const struct grow_array_config config = {.inline_capacity = inline_capacity,
                                             .max_capacity = GROW_SMALL_LIMIT};
    return plan_and_execute_operation(array, &head, config, operation, elements);
}
