#ifndef STANDALONE_REQUIRE_OK_H
#define STANDALONE_REQUIRE_OK_H

#include <grow/array.h>

#include <stdlib.h>

/* Aborts unless `status` is GROW_OK. Always inlined, because it is called in timed loops. */
GROW_INLINE void require_ok_status(enum grow_status status)
{
    if (status != GROW_OK)
        abort();
}

#endif
