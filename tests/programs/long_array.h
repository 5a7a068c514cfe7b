/* A growing array with known counters, to verify that a test program was profiled. */
#ifndef LONG_ARRAY_H
#define LONG_ARRAY_H

#include "counting.h"

/* Returns an array of 600 longs with a capacity of 1,024, after 9 reallocs: 3,392 unused bytes. */
[[maybe_unused]] static NOINLINE long *build_array(void)
{
    long *elements = nullptr;
    for (size_t size = 0, capacity = 0; size < 600; size++) {
        if (size == capacity) {
            capacity = capacity ? 2 * capacity : 4;
            elements = realloc(elements, capacity * sizeof *elements);
        }
        elements[size] = (long)size + 1;
    }
    return escape_pointer(elements);
}

#endif
