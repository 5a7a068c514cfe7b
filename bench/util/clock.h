#ifndef UTIL_CLOCK_H
#define UTIL_CLOCK_H

#include <glib.h>

static inline double get_monotonic_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

#endif
