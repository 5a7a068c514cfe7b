/* A hand-written array that grows like the `doubling` policy, with no indirect call. */
#include "subjects/fail.h"

#include <stdlib.h>

struct doubling_array {
    void *data;
    size_t size, capacity;
};

GROW_INLINE void ensure_append_capacity(struct doubling_array *array, size_t elem_size)
{
    if (GROW_UNLIKELY(array->size == array->capacity)) {
        array->capacity = array->capacity ? 2 * array->capacity : 1;
        array->data = realloc(array->data, array->capacity * elem_size);
        if (!array->data)
            subject_fail(GROW_ENOMEM);
    }
}

#define ARRAY struct doubling_array
#define ARRAY_INIT(a) (*(a) = (struct doubling_array){0})
#define ARRAY_FREE(a) free((a)->data)
#define ARRAY_DATA(a) ((a)->data)
#define ARRAY_SIZE(a) ((a)->size)
#define ARRAY_CAPACITY(a) ((a)->capacity)
#define ARRAY_AT(a, index) (((ITEM *)(a)->data)[index])
#define ARRAY_APPEND(a, item) \
    (ensure_append_capacity(a, sizeof(ITEM)), ARRAY_AT(a, (a)->size++) = *(item))
#define ARRAY_POP(a, out) (*(out) = ARRAY_AT(a, --(a)->size))
