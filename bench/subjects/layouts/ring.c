#define LAYOUT GROW_LAYOUT_RING
#include "deque.h"
