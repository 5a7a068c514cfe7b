#include <deque>

#define ARRAY std::deque<ITEM>
#include "sequence.h"
