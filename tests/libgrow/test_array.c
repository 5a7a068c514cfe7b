#include "test_array.h"

#include "check.h"

static enum grow_status apply_op_to_flat_array(struct grow_array *array,
                                               struct grow_operation operation,
                                               const test_element *elements, test_element *popped)
{
    switch (operation.op) {
    case GROW_OP_APPEND:
        return elements->bytes[0] % 2 ? GROW_APPEND(array, test_element, *elements)
                                      : GROW_APPEND_FROM(array, test_element, elements);
    case GROW_OP_INSERT:
        return GROW_INSERT(array, test_element, operation.index, *elements);
    case GROW_OP_EXTEND:
        return grow_array_extend(array, elements, operation.count);
    case GROW_OP_REPEAT:
        return grow_array_repeat(array, operation.count);
    case GROW_OP_POP:
        return GROW_POP(array, test_element, popped);
    case GROW_OP_POP_FRONT:
        CHECK(array->data);
        *popped = GROW_AT(array, test_element, 0);
        return grow_array_pop_front(array);
    case GROW_OP_REMOVE:
        return grow_array_remove(array, operation.index, operation.count);
    case GROW_OP_NEW:
        return grow_array_fill(array, elements, operation.count);
    case GROW_OP_RESERVE:
        return grow_array_reserve(array, operation.count);
    case GROW_OP_CLEAR:
        return grow_array_clear(array);
    case GROW_OP_SHRINK:
        return grow_array_shrink(array);
    default:
        grow_array_free(array);
        return GROW_OK;
    }
}

// NOLINTBEGIN(clang-analyzer-core.NullDereference): capacity > 0 implies a buffer.
static enum grow_status apply_op_to_deque(struct grow_deque *deque, struct grow_operation operation,
                                          const test_element *elements, test_element *popped)
{
    switch (operation.op) {
    case GROW_OP_APPEND:
        return GROW_DEQUE_APPEND(deque, test_element, *elements);
    case GROW_OP_INSERT:
        return GROW_DEQUE_INSERT(deque, test_element, operation.index, *elements);
    case GROW_OP_POP:
        return GROW_DEQUE_POP(deque, test_element, popped);
    case GROW_OP_POP_FRONT:
        return GROW_DEQUE_POP_FRONT(deque, test_element, popped);
    default:
        return grow_deque_edit(deque, operation.op, operation.index, operation.count, elements);
    }
}

static enum grow_status apply_op_to_segmented_array(struct grow_segmented *array,
                                                    struct grow_operation operation,
                                                    const test_element *elements,
                                                    test_element *popped)
{
    switch (operation.op) {
    case GROW_OP_APPEND:
        return GROW_SEGMENTED_APPEND(array, test_element, *elements);
    case GROW_OP_INSERT:
        return GROW_SEGMENTED_INSERT(array, test_element, operation.index, *elements);
    case GROW_OP_EXTEND:
        return grow_segmented_extend(array, elements, operation.count);
    case GROW_OP_REPEAT:
        return grow_segmented_repeat(array, operation.count);
    case GROW_OP_POP:
        return GROW_SEGMENTED_POP(array, test_element, popped);
    case GROW_OP_POP_FRONT:
        *popped = GROW_SEGMENTED_AT(array, test_element, 0);
        return grow_segmented_pop_front(array);
    case GROW_OP_REMOVE:
        return grow_segmented_remove(array, operation.index, operation.count);
    case GROW_OP_NEW:
        return grow_segmented_fill(array, elements, operation.count);
    case GROW_OP_RESERVE:
        return grow_segmented_reserve(array, operation.count);
    case GROW_OP_CLEAR:
        return grow_segmented_clear(array);
    case GROW_OP_SHRINK:
        return grow_segmented_shrink(array);
    default:
        grow_segmented_free(array);
        return GROW_OK;
    }
}

#define APPLY_SMALL_OP(small_array)                                                    \
    switch (operation.op) {                                                            \
    case GROW_OP_APPEND:                                                               \
        return GROW_SMALL_APPEND(small_array, pool, *elements);                        \
    case GROW_OP_INSERT:                                                               \
        return GROW_SMALL_INSERT(small_array, pool, operation.index, *elements);       \
    case GROW_OP_EXTEND:                                                               \
        return GROW_SMALL_EXTEND(small_array, pool, elements, operation.count);        \
    case GROW_OP_REPEAT:                                                               \
        return GROW_SMALL_REPEAT(small_array, pool, operation.count);                  \
    case GROW_OP_POP:                                                                  \
        return GROW_SMALL_POP(small_array, pool, popped);                              \
    case GROW_OP_POP_FRONT:                                                            \
        *popped = GROW_SMALL_AT(small_array, 0);                                       \
        return GROW_SMALL_POP_FRONT(small_array, pool);                                \
    case GROW_OP_REMOVE:                                                               \
        return GROW_SMALL_REMOVE(small_array, pool, operation.index, operation.count); \
    case GROW_OP_NEW:                                                                  \
        return GROW_SMALL_FILL(small_array, pool, elements, operation.count);          \
    case GROW_OP_RESERVE:                                                              \
        return GROW_SMALL_RESERVE(small_array, pool, operation.count);                 \
    case GROW_OP_CLEAR:                                                                \
        return GROW_SMALL_CLEAR(small_array, pool);                                    \
    case GROW_OP_SHRINK:                                                               \
        return GROW_SMALL_SHRINK(small_array, pool);                                   \
    default:                                                                           \
        GROW_SMALL_FREE(small_array, pool);                                            \
        return GROW_OK;                                                                \
    }

/* Expands `ACTION`, which must return, for the small array that `array` uses. */
#define DISPATCH_SMALL_ARRAY(array, ACTION)    \
    switch ((array)->config.inline_capacity) { \
    case 0:                                    \
        ACTION(&(array)->small_0)              \
    case 1:                                    \
        ACTION(&(array)->small_1)              \
    default:                                   \
        ACTION(&(array)->small_7)              \
    }

enum grow_status test_array_apply_op(struct test_array *array, struct grow_operation operation,
                                     const test_element *elements, test_element *popped)
{
    struct grow_pool *pool = array->pool;
    if (pool) {
        DISPATCH_SMALL_ARRAY(array, APPLY_SMALL_OP)
    }
    if (array->config.layout == GROW_LAYOUT_SEGMENTED)
        return apply_op_to_segmented_array(&array->segmented, operation, elements, popped);
    if (array->config.layout == GROW_LAYOUT_FLAT)
        return apply_op_to_flat_array(&array->deque.array, operation, elements, popped);
    return apply_op_to_deque(&array->deque, operation, elements, popped);
}

/* Evaluates `element` only if `index` is in range. */
#define MAKE_VIEW(size, capacity, element) \
    ((struct test_array_view){size, capacity, index < (size) ? &(element) : nullptr})
#define RETURN_SMALL_VIEW(small_array)                                               \
    return MAKE_VIEW(GROW_SMALL_SIZE(small_array), GROW_SMALL_CAPACITY(small_array), \
                     GROW_SMALL_AT(small_array, index));

struct test_array_view test_array_get_view(struct test_array *array, size_t index)
{
    const struct grow_deque *deque = &array->deque;
    const struct grow_segmented *segmented = &array->segmented;
    if (array->pool) {
        DISPATCH_SMALL_ARRAY(array, RETURN_SMALL_VIEW)
    }
    if (array->config.layout == GROW_LAYOUT_SEGMENTED)
        return MAKE_VIEW(segmented->size, segmented->capacity,
                         GROW_SEGMENTED_AT(segmented, test_element, index));
    if (array->config.layout == GROW_LAYOUT_FLAT)
        return MAKE_VIEW(deque->array.size, deque->array.capacity,
                         GROW_AT(&deque->array, test_element, index));
    return MAKE_VIEW(grow_deque_size(deque), deque->array.capacity,
                     GROW_DEQUE_AT(deque, test_element, index));
}
// NOLINTEND(clang-analyzer-core.NullDereference)

void test_array_init(struct test_array *array, unsigned kind, const struct grow_policy *policy,
                     const struct grow_memory *memory)
{
    static const size_t inline_capacities[TEST_ARRAY_KIND_COUNT] = {[GROW_LAYOUT_COUNT] = 0, 1, 7};
    const bool is_small = kind >= GROW_LAYOUT_COUNT;
    const enum grow_layout layout = is_small ? GROW_LAYOUT_FLAT : (enum grow_layout)kind;
    *array = (struct test_array){
        .config = {.policy = policy,
                   .elem_size = sizeof(test_element),
                   .layout = layout,
                   .inline_capacity = inline_capacities[kind]},
        .pool = is_small ? grow_pool_new_on(policy, memory) : nullptr,
    };
    array->deque.layout = layout;
    grow_array_init(&array->deque.array, policy, sizeof(test_element));
    grow_segmented_init(&array->segmented, policy, sizeof(test_element));
    array->deque.array.memory = array->segmented.memory = memory;
}

void test_array_clear(struct test_array *array)
{
    CHECK(test_array_apply_op(array, (struct grow_operation){.op = GROW_OP_FREE}, nullptr,
                              nullptr) == GROW_OK);
    grow_pool_free(array->pool);
}
