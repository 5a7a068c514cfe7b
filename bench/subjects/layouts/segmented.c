/* The adapter for libgrow's segmented array. It uses only the public API. */
#include "subjects/fail.h"

#include <grow/segmented.h>

#define ARRAY struct grow_segmented
#define ARRAY_INIT(a)                                               \
    (grow_segmented_init(a, SUBJECT_CONTEXT->policy, sizeof(ITEM)), \
     (a)->memory = SUBJECT_CONTEXT->memory)
#define ARRAY_FREE(a) grow_segmented_free(a)
#define ARRAY_SIZE(a) ((a)->size)
#define ARRAY_CAPACITY(a) ((a)->capacity)
#define ARRAY_AT(a, index) GROW_SEGMENTED_AT(a, ITEM, index)
#define ARRAY_APPEND(a, item) SUBJECT_CHECK_STATUS(GROW_SEGMENTED_APPEND(a, ITEM, *(item)))
#define ARRAY_POP(a, out) SUBJECT_CHECK_STATUS(GROW_SEGMENTED_POP(a, ITEM, out))
#define ARRAY_POP_FRONT(a, out) \
    SUBJECT_CHECK_STATUS((*(out) = ARRAY_AT(a, 0), grow_segmented_pop_front(a)))
#define ARRAY_INSERT(a, index, item) \
    SUBJECT_CHECK_STATUS(GROW_SEGMENTED_INSERT(a, ITEM, index, *(item)))
#define ARRAY_EXTEND(a, items, count) SUBJECT_CHECK_STATUS(grow_segmented_extend(a, items, count))
#define ARRAY_REMOVE(a, index, count) SUBJECT_CHECK_STATUS(grow_segmented_remove(a, index, count))
#define ARRAY_NEW(a, item, count) SUBJECT_CHECK_STATUS(grow_segmented_fill(a, item, count))
#define ARRAY_REPEAT(a, factor) SUBJECT_CHECK_STATUS(grow_segmented_repeat(a, factor))
#define ARRAY_RESERVE(a, total) SUBJECT_CHECK_STATUS(grow_segmented_reserve(a, total))
#define ARRAY_CLEAR(a) SUBJECT_CHECK_STATUS(grow_segmented_clear(a))
#define ARRAY_SHRINK(a) SUBJECT_CHECK_STATUS(grow_segmented_shrink(a))
