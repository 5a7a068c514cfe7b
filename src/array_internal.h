/* Declares the function of array.c that small.c calls. */
#ifndef GROW_ARRAY_INTERNAL_H
#define GROW_ARRAY_INTERNAL_H

#include "plan.h"

/*
 * Applies `operation` to a flat array whose minimum capacity is `inline_capacity` and whose maximum
 * capacity is GROW_SMALL_LIMIT.
 */
enum grow_status grow_array_apply_small_op_(struct grow_array *array, size_t inline_capacity,
                                            struct grow_operation operation, const void *elements);

#endif
