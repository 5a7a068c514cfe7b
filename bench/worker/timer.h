#ifndef WORKER_TIMER_H
#define WORKER_TIMER_H

#include <time.h>

static inline double timer_read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Returns the minimum observed difference in ns between two consecutive reads of `clock`. */
double timer_measure_overhead_ns(clockid_t clock);

#endif
