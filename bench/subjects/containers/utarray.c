#include "fill.h"
#include "subjects/fail.h"

#define utarray_oom() subject_fail(GROW_ENOMEM)
#include <utarray.h>

#define ELEMENT_DESCRIPTOR ((UT_icd){sizeof(ITEM), NULL, NULL, NULL})

#define ARRAY UT_array
#define ARRAY_INIT(a) utarray_init(a, &ELEMENT_DESCRIPTOR)
#define ARRAY_FREE(a) utarray_done(a)
#define ARRAY_DATA(a) ((a)->d)
#define ARRAY_SIZE(a) utarray_len(a)
#define ARRAY_CAPACITY(a) ((a)->n)
#define ARRAY_AT(a, index) (((ITEM *)(void *)(a)->d)[index])
#define ARRAY_APPEND(a, item) utarray_push_back(a, item)
#define ARRAY_POP(a, out)                     \
    *(out) = ARRAY_AT(a, utarray_len(a) - 1); \
    utarray_pop_back(a)
#define ARRAY_POP_FRONT(a, out) \
    *(out) = ARRAY_AT(a, 0);    \
    utarray_erase(a, 0, 1)
#define ARRAY_INSERT(a, index, item) utarray_insert(a, item, (unsigned)(index))
/* utarray_concat takes a UT_array, so `items` is wrapped in a temporary one without copying. */
#define ARRAY_EXTEND(a, items, count)                                                        \
    utarray_concat(a, (&(UT_array){(unsigned)(count), (unsigned)(count), ELEMENT_DESCRIPTOR, \
                                   (char *)(items)}))
#define ARRAY_REMOVE(a, index, count) utarray_erase(a, (unsigned)(index), (unsigned)(count))
/* ARRAY_NEW does not call utarray_resize, which would first zero the elements. */
#define ARRAY_NEW(a, item, count)          \
    utarray_reserve(a, (unsigned)(count)); \
    (a)->i = (unsigned)(count);            \
    FILL_ELEMENTS((ITEM *)(void *)(a)->d, item, count)
#define ARRAY_RESERVE(a, total)   \
    if ((total) > utarray_len(a)) \
    utarray_reserve(a, (unsigned)(total) - utarray_len(a))
#define ARRAY_CLEAR(a) utarray_clear(a)
