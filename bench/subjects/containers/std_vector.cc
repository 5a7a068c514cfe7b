#include <vector>

#define ARRAY std::vector<ITEM>
#define CONTIGUOUS
#include "sequence.h"
