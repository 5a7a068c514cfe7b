#include "profiler/preload/shifts.h"

#include "profiler/preload/log_tree.h"
#include "profiler/preload/resize_timing.h"
#include "profiler/shift.h"

THREAD_LOCAL bool shift_is_in_progress;

/* Returns `bytes` with only its four most significant bits, which gives 8 classes per doubling. */
static uint64_t compute_size_class(size_t bytes)
{
    const int dropped_bit_count = MAX(0, 60 - __builtin_clzll(bytes | 1));
    return TRUNCATE_SIZE(bytes >> dropped_bit_count << dropped_bit_count);
}

/* Returns the totals for `stack_id`, `flags` and `size_class`, or NULL if the log is full. */
static struct log_shift_totals *intern_shift_totals(uint32_t stack_id, unsigned flags,
                                                    uint64_t size_class)
{
    const uint32_t id = tree_intern_node((struct log_key){.parent_id = stack_id,
                                                          .kind = NODE_SHIFT_GROUP,
                                                          .flags = (uint8_t)flags,
                                                          .shard_index = runtime_get_shard_index(),
                                                          .size_class = size_class},
                                         nullptr);
    return id ? (void *)tree_get_node(id + 1) : nullptr;
}

/*
 * Returns whether `shift` starts at the same address as the previous shift of its call stack. In
 * an array whose start is unknown, such as a static one, that indicates a shift at the head.
 */
static bool has_repeated_address(const struct element_shift *shift)
{
    /* No shift has the size class 0, so this node holds only `last_address`. */
    struct log_shift_totals *totals = intern_shift_totals(shift->stack_id, 0, 0);
    if (!totals)
        return false;
    const bool is_repeated = totals->last_address == (uintptr_t)shift->address;
    totals->last_address = (uintptr_t)shift->address;
    return is_repeated;
}

/* Returns whether to time a shift of `bytes`, which is number `count` of its SHIFT_GROUP node. */
static bool should_time_shift(size_t bytes, uint64_t count)
{
    constexpr int ALWAYS_TIMED_BYTES = 1 << 16;
    constexpr int ALWAYS_TIMED_COUNT = 8;
    constexpr int SAMPLE_SHIFT = 5;
    return bytes >= ALWAYS_TIMED_BYTES || count <= ALWAYS_TIMED_COUNT ||
           runtime_generate_random_u32() >> (32 - SAMPLE_SHIFT) == 0;
}

struct shift_timer shift_start(const struct element_shift *shift)
{
    struct shift_timer timer = {};
    const bool has_offset = shift->offset_bytes != UNKNOWN_OFFSET;
    if (shift->stack_id) {
        const bool is_at_head = has_offset
                                    ? is_head_shift(shift->offset_bytes, shift->shifted_bytes)
                                    : has_repeated_address(shift);
        const unsigned flags =
            (shift->is_insert ? SHIFT_IS_INSERT : 0) | (is_at_head ? SHIFT_IS_AT_HEAD : 0);
        timer.totals =
            intern_shift_totals(shift->stack_id, flags, compute_size_class(shift->shifted_bytes));
    }
    if (!timer.totals) {
        ATOMIC_ADD(runtime.log->header.dropped_count, 1);
        runtime_set_activity(ACTIVITY_PROGRAM);
        return timer;
    }
    const uint64_t count = ATOMIC_ADD(timer.totals->count, 1);
    ATOMIC_ADD(timer.totals->shifted_bytes, shift->shifted_bytes);
    ATOMIC_ADD(timer.totals->distance_bytes, shift->distance_bytes);
    if (has_offset && shift->offset_bytes)
        ATOMIC_ADD(timer.totals->offset_bytes, shift->offset_bytes);
    runtime_set_activity(ACTIVITY_PROGRAM);
    if (should_time_shift(shift->shifted_bytes, count))
        timer.start_ns = runtime_get_time_ns();
    return timer;
}

static uint64_t compute_size_gcd(uint64_t a, uint64_t b)
{
    return b ? compute_size_gcd(b, a % b) : a;
}

void shift_finish(const struct element_shift *shift, struct shift_timer timer)
{
    constexpr int MAX_RATIO_TO_MEAN = 4;
    constexpr int MIN_PREEMPTION_NS = 5000;
    constexpr int MAX_FIRST_NS_PER_BYTE = 1;
    if (!timer.start_ns)
        return;
    struct log_shift_totals *totals = timer.totals;
    const double elapsed_ns = (double)timing_get_elapsed_ns(timer.start_ns);
    totals->size_gcd = compute_size_gcd(shift->shifted_bytes,
                                        compute_size_gcd(shift->distance_bytes, totals->size_gcd));
    /*
     * The clock is not a CPU clock. Discard a time that far exceeds the node's mean, because it
     * includes a preemption. The first time has no mean to compare with, and is only capped.
     */
    const double bytes = (double)shift->shifted_bytes;
    const uint64_t timed_bytes = totals->timed_bytes;
    const double max_ns_per_byte =
        timed_bytes ? MAX_RATIO_TO_MEAN * (double)totals->timed_ns / (double)timed_bytes
                    : MAX_FIRST_NS_PER_BYTE;
    const double max_ns = MIN_PREEMPTION_NS + max_ns_per_byte * bytes;
    if (elapsed_ns > max_ns && timed_bytes)
        return;
    ATOMIC_ADD(totals->timed_ns, (uint64_t)MIN(elapsed_ns, max_ns));
    ATOMIC_ADD(totals->timed_bytes, shift->shifted_bytes);
}
