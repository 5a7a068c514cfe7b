#include <boost/container/small_vector.hpp>

/* The inline capacity is one 64-byte cache line, and at least one element. */
template <class T>
using small_vector = boost::container::small_vector<T, (sizeof(T) < 64 ? 64 / sizeof(T) : 1)>;

#define ARRAY small_vector<ITEM>
#define CONTIGUOUS
#include "sequence.h"
