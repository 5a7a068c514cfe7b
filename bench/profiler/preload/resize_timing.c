#include "profiler/preload/resize_timing.h"

#include "profiler/preload/log_tree.h"

/* A thread times its first ALWAYS_TIMED_COUNT small resizes, and then one in 2^SAMPLE_SHIFT. */
constexpr int ALWAYS_TIMED_COUNT = 512;
constexpr int SAMPLE_SHIFT = 5;

static THREAD_LOCAL uint64_t small_resize_count;

uint64_t start_resize_timer(size_t bytes)
{
    if (bytes < LOG_LARGE_BLOCK_BYTES) {
        small_resize_count++;
        if (small_resize_count > ALWAYS_TIMED_COUNT &&
            runtime_generate_random_u32() >> (32 - SAMPLE_SHIFT) != 0)
            return 0;
    }
    return runtime_get_time_ns();
}

uint64_t timing_get_elapsed_ns(uint64_t start_ns)
{
    const uint64_t now_ns = runtime_get_time_ns();
    const uint64_t clock_read_ns = runtime_get_time_ns() - now_ns;
    const uint64_t elapsed_ns = now_ns - start_ns;
    return elapsed_ns > clock_read_ns ? elapsed_ns - clock_read_ns : 0;
}

void timing_record_resize(uint32_t call_site_id, size_t old_bytes, uint64_t elapsed_ns)
{
    if (!call_site_id)
        return;
    struct log_resize_totals *totals = tree_get_resize_totals(call_site_id);
    /*
     * Cap `elapsed_ns` at a linear function of `old_bytes`. Any excess is blocked time, or deferred
     * work in the allocator that another call would have done in the absence of this resize.
     */
    if (old_bytes >= LOG_LARGE_BLOCK_BYTES) {
        ATOMIC_ADD(totals->large_timed_count, 1);
        ATOMIC_ADD(totals->large_ns, MIN(elapsed_ns, 20000 + 2 * old_bytes));
        ATOMIC_ADD(totals->large_bytes, old_bytes);
    } else {
        const uint64_t weight = small_resize_count <= ALWAYS_TIMED_COUNT ? 1 : 1 << SAMPLE_SHIFT;
        ATOMIC_ADD(totals->small_timed_count, weight);
        ATOMIC_ADD(totals->small_ns, weight * MIN(elapsed_ns, 300 + old_bytes / 2));
    }
}

void timing_record_copy(uint32_t call_site_id, size_t copied_bytes, uint64_t elapsed_ns)
{
    /*
     * Only copies between these sizes measure the speed of the program's copy loop. malloc
     * dominates the time of a smaller copy, and a larger copy is memory-bound, as it is in a replay
     * of the trace.
     */
    constexpr int MIN_COPIED_BYTES = 2 << 10;
    constexpr int MAX_COPIED_BYTES = 128 << 10;
    if (!call_site_id || copied_bytes < MIN_COPIED_BYTES || copied_bytes > MAX_COPIED_BYTES)
        return;
    size_t bucket = 0;
    while (bucket + 1 < LOG_COPY_SPEED_BUCKETS &&
           1000 * elapsed_ns > get_bucket_max_ps_per_byte(bucket) * copied_bytes)
        bucket++;
    ATOMIC_ADD(tree_get_resize_totals(call_site_id)->copy_speed_histogram[bucket], 1);
}
