#include <absl/container/inlined_vector.h>

template <class T>
using inlined_vector = absl::InlinedVector<T, (sizeof(T) < 32 ? 32 / sizeof(T) : 1)>;

#define ARRAY inlined_vector<ITEM>
#define CONTIGUOUS
#include "sequence.h"
