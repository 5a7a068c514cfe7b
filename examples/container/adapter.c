#include "vec.h"

#define ARRAY ITEM *
#define ARRAY_INIT(a) (*(a) = NULL)
#define ARRAY_FREE(a) vec_free(*(a))
#define ARRAY_SIZE(a) vec_size(*(a))
#define ARRAY_AT(a, index) (*(a))[index]
#define ARRAY_APPEND(a, item) vec_push(*(a), *(item))

/* The remaining macros are optional. */
#define ARRAY_CAPACITY(a) vec_capacity(*(a))
#define ARRAY_DATA(a) (*(a))
#define ARRAY_POP(a, out) (*(out) = vec_pop(*(a)))
