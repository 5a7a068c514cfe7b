#include "llvm_errors.h"

#include <llvm/ADT/SmallVector.h>

template <class T> using small_vector = llvm::SmallVector<T, 32 / sizeof(T)>;

#define ARRAY small_vector<ITEM>
#define CONTIGUOUS
#include "sequence.h"

#undef ARRAY_SHRINK
#undef ARRAY_EXTEND
#define ARRAY_EXTEND(a, items, count) (a)->append(items, (items) + (count))
