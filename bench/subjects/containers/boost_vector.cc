#include <boost/container/vector.hpp>

#define ARRAY boost::container::vector<ITEM>
#define CONTIGUOUS
#include "sequence.h"
