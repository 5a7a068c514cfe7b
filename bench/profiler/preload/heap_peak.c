#include "profiler/preload/heap_peak.h"

/*
 * update_heap_peak runs whenever a shard's `bytes` exceeds its `min_bytes` by more than this value.
 */
constexpr int CHECK_INTERVAL_BYTES = 4096;
/* A new peak must exceed `peak_heap_bytes` by more than `peak_heap_bytes` / PEAK_MARGIN_DIVISOR. */
constexpr int PEAK_MARGIN_DIVISOR = 256;

uint16_t heap_peak_epoch;

static struct heap_size_shard {
    alignas(64) int64_t bytes;
    int64_t min_bytes; /* The minimum of `bytes` since this shard last called update_heap_peak. */
} shards[LOG_SHARD_COUNT];

[[gnu::noinline]] static void update_heap_peak(void)
{
    struct log_header *header = &runtime.log->header;
    int64_t heap_bytes = 0;
    for (size_t i = 0; i < LOG_SHARD_COUNT; i++)
        heap_bytes += ATOMIC_LOAD(shards[i].bytes);
    uint64_t peak_bytes = ATOMIC_LOAD(header->peak_heap_bytes);
    if (heap_bytes > (int64_t)(peak_bytes + peak_bytes / PEAK_MARGIN_DIVISOR) &&
        ATOMIC_COMPARE_EXCHANGE(header->peak_heap_bytes, &peak_bytes, (uint64_t)heap_bytes))
        heap_peak_epoch = (uint16_t)ATOMIC_ADD(header->peak_epoch, 1);
}

void heap_peak_add_bytes(int64_t delta_bytes)
{
    const bool is_single_threaded = __libc_single_threaded;
    struct heap_size_shard *shard = &shards[is_single_threaded ? 0 : runtime_get_shard_index()];
    int64_t bytes;
    if (is_single_threaded) {
        shard->bytes += delta_bytes;
        bytes = shard->bytes;
    } else {
        bytes = ATOMIC_ADD(shard->bytes, delta_bytes);
    }
    shard->min_bytes = MIN(bytes, shard->min_bytes);
    if (bytes - shard->min_bytes > CHECK_INTERVAL_BYTES) {
        shard->min_bytes = bytes;
        update_heap_peak();
    }
}

void heap_peak_add_live_arrays(struct log_node *node, uint64_t array_count)
{
    if (heap_peak_epoch != runtime.log->header.peak_epoch)
        return;
    if (node->peak_epoch != heap_peak_epoch)
        node->count_at_peak = 0;
    node->peak_epoch = heap_peak_epoch;
    ATOMIC_ADD(node->count_at_peak, array_count);
}
