/* The adapter for libgrow's deque. Define LAYOUT before including this file. */
#include "subjects/fail.h"

#include <grow/deque.h>

#define ARRAY struct grow_deque
#define ARRAY_INIT(a)                                                   \
    (grow_deque_init(a, SUBJECT_CONTEXT->policy, sizeof(ITEM), LAYOUT), \
     (a)->array.memory = SUBJECT_CONTEXT->memory)
#define ARRAY_FREE(a) grow_deque_free(a)
#define ARRAY_DATA(a) ((a)->array.data)
#define ARRAY_SIZE(a) grow_deque_size(a)
#define ARRAY_CAPACITY(a) ((a)->array.capacity)
#define ARRAY_AT(a, index) GROW_DEQUE_AT(a, ITEM, index)
#define ARRAY_APPEND(a, item) SUBJECT_CHECK_STATUS(GROW_DEQUE_APPEND(a, ITEM, *(item)))
#define ARRAY_POP(a, out) SUBJECT_CHECK_STATUS(GROW_DEQUE_POP(a, ITEM, out))
#define ARRAY_POP_FRONT(a, out) SUBJECT_CHECK_STATUS(GROW_DEQUE_POP_FRONT(a, ITEM, out))
#define ARRAY_INSERT(a, index, item) \
    SUBJECT_CHECK_STATUS(GROW_DEQUE_INSERT(a, ITEM, index, *(item)))
#define ARRAY_EXTEND(a, items, count) \
    SUBJECT_CHECK_STATUS(grow_deque_edit(a, GROW_OP_EXTEND, 0, count, items))
#define ARRAY_REMOVE(a, index, count) \
    SUBJECT_CHECK_STATUS(grow_deque_edit(a, GROW_OP_REMOVE, index, count, NULL))
#define ARRAY_NEW(a, item, count) \
    SUBJECT_CHECK_STATUS(grow_deque_edit(a, GROW_OP_NEW, 0, count, item))
#define ARRAY_REPEAT(a, factor) \
    SUBJECT_CHECK_STATUS(grow_deque_edit(a, GROW_OP_REPEAT, 0, factor, NULL))
#define ARRAY_RESERVE(a, total) \
    SUBJECT_CHECK_STATUS(grow_deque_edit(a, GROW_OP_RESERVE, 0, total, NULL))
#define ARRAY_CLEAR(a) SUBJECT_CHECK_STATUS(grow_deque_edit(a, GROW_OP_CLEAR, 0, 0, NULL))
#define ARRAY_SHRINK(a) SUBJECT_CHECK_STATUS(grow_deque_edit(a, GROW_OP_SHRINK, 0, 0, NULL))
