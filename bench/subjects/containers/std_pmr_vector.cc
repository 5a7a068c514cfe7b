#include <memory_resource>
#include <vector>

/* All arrays share one pool that outlives them, as in a typical program. */
static std::pmr::unsynchronized_pool_resource pool; // NOLINT(bugprone-throwing-static-*)

#define ARRAY std::pmr::vector<ITEM>
#define CONTIGUOUS
#include "sequence.h"

#undef ARRAY_INIT
#define ARRAY_INIT(a) new (a) ARRAY(&pool)
