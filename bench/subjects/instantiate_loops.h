/*
 * Instantiates the timed loops for one adapter and one element size. An adapter only includes a
 * container's header and defines macros. Include this file after it, once for each ITEM_BYTES.
 *
 * `a` points to an ARRAY; `item`, `items` and `out` point to ITEMs. The required macros are:
 *
 *   ARRAY                           the container's type
 *   ARRAY_INIT(a)                   constructs an empty array in uninitialized memory
 *   ARRAY_FREE(a)
 *   ARRAY_SIZE(a)
 *   ARRAY_AT(a, index)              the element at `index`
 *   ARRAY_APPEND(a, item)
 *
 * The other macros are optional. A case is skipped if it requires one that is not defined.
 *
 *   ARRAY_CAPACITY(a)               enables the counters
 *   ARRAY_DATA(a)                   the address of the contiguous buffer; enables `moves`
 *   ARRAY_POP(a, out)               moves the last element to *out
 *   ARRAY_POP_FRONT(a, out)
 *   ARRAY_INSERT(a, index, item)
 *   ARRAY_EXTEND(a, items, count)
 *   ARRAY_REMOVE(a, index, count)
 *   ARRAY_NEW(a, item, count)       fills an empty array with `count` copies of *item
 *   ARRAY_REPEAT(a, factor)         replaces the contents with `factor` copies of them
 *   ARRAY_RESERVE(a, total)
 *   ARRAY_CLEAR(a)
 *   ARRAY_SHRINK(a)                 releases the unused capacity
 *
 * For growbench's built-in subjects only: ARRAY_INIT may read SUBJECT_CONTEXT,
 * ARRAY_BIND_CONTEXT(context) may save fields of the context, and ARRAY_PREPARE may name the
 * `prepare_workload` function of struct subject_loops.
 */
#include "element_type.h"
#include "subject.h"

/* An adapter's macros may use these headers without including them. */
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <memory>
#include <new>
#endif

#if !defined(ARRAY)
#error "the adapter does not define ARRAY, the container's type"
#elif !defined(ARRAY_INIT)
#error "the adapter does not define ARRAY_INIT(a)"
#elif !defined(ARRAY_FREE)
#error "the adapter does not define ARRAY_FREE(a)"
#elif !defined(ARRAY_SIZE)
#error "the adapter does not define ARRAY_SIZE(a)"
#elif !defined(ARRAY_AT)
#error "the adapter does not define ARRAY_AT(a, index)"
#elif !defined(ARRAY_APPEND)
#error "the adapter does not define ARRAY_APPEND(a, item)"
#else
#include "ops.h"

#include "loops.h"
#endif

#undef SUBJECT_ITEM_DECLARED
#undef ITEM_BYTES
