#include "worker/timer.h"

#include <math.h>

constexpr int OVERHEAD_SAMPLE_COUNT = 32;

double timer_measure_overhead_ns(clockid_t clock)
{
    double min_ns = INFINITY;
    for (int i = 0; i < OVERHEAD_SAMPLE_COUNT; i++) {
        const double start_ns = timer_read_ns(clock);
        min_ns = fmin(min_ns, timer_read_ns(clock) - start_ns);
    }
    return min_ns;
}
