/*
 * A minimal vector of any element type. A vector is a pointer to its first element, or NULL before
 * the first push. A header just before the elements stores the size and the capacity.
 */
#ifndef VEC_H
#define VEC_H

#include <stdint.h>
#include <stdlib.h>

struct vec_header {
    uint32_t size, capacity;
};

#define vec_header(v) ((struct vec_header *)(void *)(v) - 1)
#define vec_size(v) ((v) ? vec_header(v)->size : 0)
#define vec_capacity(v) ((v) ? vec_header(v)->capacity : 0)
#define vec_free(v) free((v) ? vec_header(v) : NULL)
#define vec_pop(v) ((v)[--vec_header(v)->size])
#define vec_push(v, element) \
    ((v) = vec_grow_if_full(v, sizeof *(v)), (v)[vec_header(v)->size++] = (element))

/*
 * Returns `v`, reallocated if necessary so that it has capacity for one more element of `elem_size`
 * bytes. Aborts if the capacity overflows or the allocation fails.
 */
static inline void *vec_grow_if_full(void *v, size_t elem_size)
{
    const uint32_t size = vec_size(v);
    uint64_t capacity = vec_capacity(v);
    if (size < capacity)
        return v;
    capacity = capacity ? capacity * 3 / 2 : 6;
    if (capacity > UINT32_MAX)
        abort();
    struct vec_header *header = v ? vec_header(v) : NULL;
    header = realloc(header, sizeof *header + capacity * elem_size);
    if (!header)
        abort();
    *header = (struct vec_header){.size = size, .capacity = (uint32_t)capacity};
    return header + 1;
}

#endif
