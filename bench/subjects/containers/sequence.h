/*
 * The adapter for C++ sequence containers. Before including this file, define ARRAY, and define
 * CONTIGUOUS if the container has a single buffer.
 */
#include <cstddef>
#include <memory>
#include <new>

#define GET_ITERATOR(a, index) ((a)->begin() + static_cast<std::ptrdiff_t>(index))

#define ARRAY_INIT(a) new (a) ARRAY()
#define ARRAY_FREE(a) std::destroy_at(a)
#define ARRAY_SIZE(a) (a)->size()
#define ARRAY_AT(a, index) (*(a))[index]
#define ARRAY_APPEND(a, item) (a)->push_back(*(item))
#define ARRAY_POP(a, out) (*(out) = (a)->back(), (a)->pop_back())
#define ARRAY_EXTEND(a, items, count) (a)->insert((a)->end(), items, (items) + (count))
#define ARRAY_REMOVE(a, index, count) \
    (a)->erase(GET_ITERATOR(a, index), GET_ITERATOR(a, (index) + (count)))
#define ARRAY_NEW(a, item, count) (a)->assign(count, *(item))
#define ARRAY_CLEAR(a) (a)->clear()
#define ARRAY_SHRINK(a) (a)->shrink_to_fit()

#ifdef CONTIGUOUS
#define ARRAY_DATA(a) (a)->data()
#define ARRAY_CAPACITY(a) (a)->capacity()
#define ARRAY_RESERVE(a, total) (a)->reserve(total)
#define ARRAY_POP_FRONT(a, out) (*(out) = (a)->front(), (a)->erase((a)->begin()))
#define ARRAY_INSERT(a, index, item) (a)->insert(GET_ITERATOR(a, index), *(item))
#else
#define ARRAY_POP_FRONT(a, out) (*(out) = (a)->front(), (a)->pop_front())
#define ARRAY_INSERT(a, index, item) \
    ((index) ? (void)(a)->insert(GET_ITERATOR(a, index), *(item)) : (a)->push_front(*(item)))
#endif
