#include "profiler/analyze/resize_cost.h"

#include <math.h>

static double compute_mean_small_resize_ns(const struct log_resize_totals *totals)
{
    if (!totals->small_timed_count)
        return 0;
    return (double)totals->small_ns / (double)totals->small_timed_count;
}

double estimate_total_resize_ms(const struct log_resize_totals *totals)
{
    const double small_count = (double)totals->growth_count + (double)totals->shrink_count -
                               (double)totals->large_timed_count;
    const double small_ns = fmax(0, small_count) * compute_mean_small_resize_ns(totals);
    return (small_ns + (double)totals->large_ns) / 1e6;
}

struct resize_cost_model fit_resize_cost_model(const struct log_resize_totals *totals)
{
    struct resize_cost_model model = {.ns_per_resize =
                                          fmax(1, compute_mean_small_resize_ns(totals))};
    if (totals->large_bytes) {
        const double fixed_ns = model.ns_per_resize * (double)totals->large_timed_count;
        model.ns_per_byte =
            fmax(0, (double)totals->large_ns - fixed_ns) / (double)totals->large_bytes;
    }
    return model;
}

double estimate_warm_copy_ns_per_byte(const struct log_resize_totals *totals)
{
    const uint64_t *histogram = totals->copy_speed_histogram;
    double copy_count = 0;
    for (size_t i = 0; i < LOG_COPY_SPEED_BUCKETS; i++)
        copy_count += (double)histogram[i];

    const double rank = copy_count / 10;
    double faster_count = 0;
    size_t bucket = 0;
    while (faster_count + (double)histogram[bucket] < rank)
        faster_count += (double)histogram[bucket++];
    if (bucket == 0)
        return 0;

    /* Interpolate linearly within the bucket. */
    const double min_ps = (double)get_bucket_max_ps_per_byte(bucket - 1);
    const double max_ps = (double)get_bucket_max_ps_per_byte(bucket);
    return (min_ps + (max_ps - min_ps) * (rank - faster_count) / (double)histogram[bucket]) / 1e3;
}
