#define LAYOUT GROW_LAYOUT_OFFSET
#include "deque.h"
