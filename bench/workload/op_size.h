#ifndef WORKLOAD_OP_SIZE_H
#define WORKLOAD_OP_SIZE_H

#include <grow/policy.h>

/*
 * Returns the size of an array of `size` elements after the trace row `op`,`count`. Saturates at
 * SIZE_MAX. For an op that removes elements, `count` must not exceed `size`.
 */
static inline size_t compute_size_after_op(size_t size, enum grow_op op, size_t count)
{
    switch (op) {
    case GROW_OP_APPEND:
    case GROW_OP_INSERT:
    case GROW_OP_EXTEND:
        return grow_add_saturating(size, count);
    case GROW_OP_REPEAT:
        return grow_mul_saturating(size, count);
    case GROW_OP_POP:
    case GROW_OP_POP_FRONT:
    case GROW_OP_REMOVE:
        return size - count;
    case GROW_OP_NEW:
        return count;
    case GROW_OP_CLEAR:
    case GROW_OP_FREE:
        return 0;
    default:
        return size;
    }
}

#endif
