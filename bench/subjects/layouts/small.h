/* The adapter for libgrow's small array. Define INLINE_CAPACITY before including this file. */
#include "subjects/fail.h"

#include <grow/small.h>

/* The pool is a global, as in a typical program. ARRAY_FREE has no access to the context. */
static struct grow_pool *pool;

#define ARRAY GROW_SMALL(ITEM, INLINE_CAPACITY)
#define ARRAY_BIND_CONTEXT(context) (pool = (context)->pool)
#define ARRAY_INIT(a) GROW_SMALL_INIT(a)
#define ARRAY_FREE(a) GROW_SMALL_FREE(a, pool)
#define ARRAY_DATA(a) GROW_SMALL_DATA(a)
#define ARRAY_SIZE(a) GROW_SMALL_SIZE(a)
#define ARRAY_CAPACITY(a) GROW_SMALL_CAPACITY(a)
#define ARRAY_AT(a, index) GROW_SMALL_AT(a, index)
#define ARRAY_APPEND(a, item) SUBJECT_CHECK_STATUS(GROW_SMALL_APPEND(a, pool, *(item)))
#define ARRAY_POP(a, out) SUBJECT_CHECK_STATUS(GROW_SMALL_POP(a, pool, out))
#define ARRAY_POP_FRONT(a, out) \
    SUBJECT_CHECK_STATUS((*(out) = ARRAY_AT(a, 0), GROW_SMALL_POP_FRONT(a, pool)))
#define ARRAY_INSERT(a, index, item) \
    SUBJECT_CHECK_STATUS(GROW_SMALL_INSERT(a, pool, index, *(item)))
#define ARRAY_EXTEND(a, items, count) SUBJECT_CHECK_STATUS(GROW_SMALL_EXTEND(a, pool, items, count))
#define ARRAY_REMOVE(a, index, count) SUBJECT_CHECK_STATUS(GROW_SMALL_REMOVE(a, pool, index, count))
#define ARRAY_NEW(a, item, count) SUBJECT_CHECK_STATUS(GROW_SMALL_FILL(a, pool, item, count))
#define ARRAY_REPEAT(a, factor) SUBJECT_CHECK_STATUS(GROW_SMALL_REPEAT(a, pool, factor))
#define ARRAY_RESERVE(a, total) SUBJECT_CHECK_STATUS(GROW_SMALL_RESERVE(a, pool, total))
#define ARRAY_CLEAR(a) SUBJECT_CHECK_STATUS(GROW_SMALL_CLEAR(a, pool))
#define ARRAY_SHRINK(a) SUBJECT_CHECK_STATUS(GROW_SMALL_SHRINK(a, pool))
