/*
 * Wraps the adapter's macros in functions. No other file expands those macros. The parameters have
 * the prefix `gb_`, so that variables declared inside a macro do not shadow them.
 */

/* ARRAY is expanded only once, because it may define an anonymous struct. */
typedef ARRAY SIZED(array);

#define SUBJECT_CONTEXT gb_context
SUBJECT_INLINE void SIZED(init_array)(const struct subject_context *gb_context,
                                      SIZED(array) * gb_array)
{
    (void)gb_context;
    ARRAY_INIT(gb_array);
}

static void SIZED(bind_context)(const struct subject_context *gb_context)
{
    (void)gb_context;
#ifdef ARRAY_BIND_CONTEXT
    ARRAY_BIND_CONTEXT(gb_context);
#endif
}

SUBJECT_INLINE void SIZED(free_array)(SIZED(array) * gb_array)
{
    ARRAY_FREE(gb_array);
}

SUBJECT_INLINE size_t SIZED(get_size)(SIZED(array) * gb_array)
{
    return (size_t)(ARRAY_SIZE(gb_array));
}

SUBJECT_INLINE ITEM SIZED(get_element)(SIZED(array) * gb_array, size_t gb_index)
{
    return ARRAY_AT(gb_array, gb_index);
}

SUBJECT_INLINE size_t SIZED(get_capacity)(SIZED(array) * gb_array)
{
#ifdef ARRAY_CAPACITY
    return (size_t)(ARRAY_CAPACITY(gb_array));
#else
    return SIZED(get_size)(gb_array);
#endif
}

SUBJECT_INLINE const void *SIZED(get_data)(SIZED(array) * gb_array)
{
#ifdef ARRAY_DATA
    return ARRAY_DATA(gb_array);
#else
    (void)gb_array;
    return NULL;
#endif
}

/* Runs `gb_op`, which must be in `kind_mask`. A pop stores its result in `*gb_element`. */
SUBJECT_INLINE void SIZED(modify_array)(SIZED(array) * gb_array, enum grow_op gb_op,
                                        size_t gb_index, size_t gb_count, ITEM *gb_element,
                                        ITEM *gb_elements)
{
    (void)gb_index;
    (void)gb_count;
    (void)gb_elements;
    if (gb_op == GROW_OP_APPEND) {
        ARRAY_APPEND(gb_array, gb_element);
    }
#ifdef ARRAY_INSERT
    if (gb_op == GROW_OP_INSERT) {
        ARRAY_INSERT(gb_array, gb_index, gb_element);
    }
#endif
#ifdef ARRAY_EXTEND
    if (gb_op == GROW_OP_EXTEND) {
        ARRAY_EXTEND(gb_array, gb_elements, gb_count);
    }
#endif
#ifdef ARRAY_REPEAT
    if (gb_op == GROW_OP_REPEAT) {
        ARRAY_REPEAT(gb_array, gb_count);
    }
#endif
#ifdef ARRAY_POP
    if (gb_op == GROW_OP_POP) {
        ARRAY_POP(gb_array, gb_element);
    }
#endif
#ifdef ARRAY_POP_FRONT
    if (gb_op == GROW_OP_POP_FRONT) {
        ARRAY_POP_FRONT(gb_array, gb_element);
    }
#endif
#ifdef ARRAY_REMOVE
    if (gb_op == GROW_OP_REMOVE) {
        ARRAY_REMOVE(gb_array, gb_index, gb_count);
    }
#endif
#ifdef ARRAY_NEW
    if (gb_op == GROW_OP_NEW) {
        ARRAY_NEW(gb_array, gb_element, gb_count);
    }
#endif
#ifdef ARRAY_RESERVE
    if (gb_op == GROW_OP_RESERVE) {
        ARRAY_RESERVE(gb_array, gb_count);
    }
#endif
#ifdef ARRAY_CLEAR
    if (gb_op == GROW_OP_CLEAR) {
        ARRAY_CLEAR(gb_array);
    }
#endif
#ifdef ARRAY_SHRINK
    if (gb_op == GROW_OP_SHRINK) {
        ARRAY_SHRINK(gb_array);
    }
#endif
}

/* The step kinds that the adapter supports. */
enum {
    SIZED(kind_mask) = 1U << GROW_OP_APPEND | 1U << GROW_OP_FREE | 1U << STEP_READ_RANDOM
#ifdef ARRAY_INSERT
                       | 1U << GROW_OP_INSERT
#endif
#ifdef ARRAY_EXTEND
                       | 1U << GROW_OP_EXTEND
#endif
#ifdef ARRAY_REPEAT
                       | 1U << GROW_OP_REPEAT
#endif
#ifdef ARRAY_POP
                       | 1U << GROW_OP_POP
#endif
#ifdef ARRAY_POP_FRONT
                       | 1U << GROW_OP_POP_FRONT
#endif
#ifdef ARRAY_REMOVE
                       | 1U << GROW_OP_REMOVE
#endif
#ifdef ARRAY_NEW
                       | 1U << GROW_OP_NEW
#endif
#ifdef ARRAY_RESERVE
                       | 1U << GROW_OP_RESERVE
#endif
#ifdef ARRAY_CLEAR
                       | 1U << GROW_OP_CLEAR
#endif
#ifdef ARRAY_SHRINK
                       | 1U << GROW_OP_SHRINK
#endif
#ifdef ARRAY_CAPACITY
                       | 1U << STEP_FILL
#endif
};

#ifndef ARRAY_PREPARE
#define ARRAY_PREPARE NULL
#endif
