#include "profiler/overhead.h"

#include <glib.h>

/*
 * The sampling interval is the elapsed time divided by TARGET_SAMPLE_COUNT, clamped to
 * [MIN_INTERVAL_US, MAX_INTERVAL_US].
 */
constexpr int MIN_INTERVAL_US = 200;
constexpr int MAX_INTERVAL_US = 5000;
constexpr int TARGET_SAMPLE_COUNT = 2000;

struct overhead_sampler {
    struct log *log;
    GThread *thread; /* NULL if the thread could not be created. */
    int should_stop;
    /* Wall-clock times, summed over all shards. `active_us` includes `profiler_us`. */
    gint64 profiler_us, active_us;
};

/*
 * Attributes `elapsed_us` to the current activity of each shard, and resets that activity to
 * ACTIVITY_IDLE. A shard that has not run since the last sample is still ACTIVITY_IDLE, wherever
 * its thread is blocked.
 */
static void sample_activities(struct overhead_sampler *sampler, gint64 elapsed_us)
{
    for (size_t i = 0; i < LOG_SHARD_COUNT; i++) {
        const uint32_t state = __atomic_exchange_n(&sampler->log->activities[i].state,
                                                   ACTIVITY_IDLE, __ATOMIC_RELAXED);
        if (state == ACTIVITY_PROFILER)
            sampler->profiler_us += elapsed_us;
        if (state != ACTIVITY_IDLE)
            sampler->active_us += elapsed_us;
    }
}

static void *run_sampler_thread(void *user_data)
{
    struct overhead_sampler *sampler = user_data;
    const gint64 start_us = g_get_monotonic_time();
    gint64 last_sample_us = start_us;
    while (!g_atomic_int_get(&sampler->should_stop)) {
        const gint64 interval_us = (last_sample_us - start_us) / TARGET_SAMPLE_COUNT;
        g_usleep((gulong)CLAMP(interval_us, MIN_INTERVAL_US, MAX_INTERVAL_US));
        const gint64 now_us = g_get_monotonic_time();
        sample_activities(sampler, now_us - last_sample_us);
        last_sample_us = now_us;
    }
    return nullptr;
}

struct overhead_sampler *overhead_start_sampler(struct log *log)
{
    struct overhead_sampler *sampler = g_new0(struct overhead_sampler, 1);
    sampler->log = log;
    sampler->thread = g_thread_try_new("overhead", run_sampler_thread, sampler, nullptr);
    return sampler;
}

double overhead_stop_sampler(struct overhead_sampler *sampler, double cpu_ms)
{
    g_atomic_int_set(&sampler->should_stop, true);
    if (sampler->thread)
        g_thread_join(sampler->thread);
    /* On a loaded machine, a thread is on a CPU for only part of the time between two samples. */
    const double active_us = (double)MAX(1, sampler->active_us);
    const double cpu_ms_per_wall_us = MIN(1e-3, cpu_ms / active_us);
    const double overhead_ms = (double)sampler->profiler_us * cpu_ms_per_wall_us;
    g_free(sampler);
    /*
     * Limit the estimate to half of `cpu_ms`. Otherwise the error of `overhead_ms` could dominate
     * the program's remaining CPU time.
     */
    return MIN(overhead_ms, cpu_ms / 2);
}
