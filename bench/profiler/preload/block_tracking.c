#include "profiler/preload/block_tracking.h"

#include "profiler/preload/block_history.h"
#include "profiler/preload/copy_detection.h"
#include "profiler/preload/file_table.h"
#include "profiler/preload/heap_peak.h"

#include <sys/resource.h>

THREAD_LOCAL bool tracking_is_in_outer_allocator;

/*
 * Stores `block_id` as the shadow entry of `block`. If the shadow memory cannot be mapped, frees
 * `block_id` and increments `dropped_count`.
 */
static void store_block_entry(struct block_info *block, uint32_t block_id)
{
    if (block_table_set_entry(block->address, block_id))
        return;
    block_table_free_id(block_id);
    ATOMIC_ADD(runtime.log->header.dropped_count, 1);
}

void tracking_add_block(void *address, size_t bytes, struct stack_sample sample,
                        enum allocation_kind kind, uint8_t flags, uint64_t start_ns)
{
    const uint64_t allocation_ns = start_ns ? timing_get_elapsed_ns(start_ns) : 0;
    const uint32_t block_id = block_table_allocate_id();
    if (!block_id) {
        ATOMIC_ADD(runtime.log->header.dropped_count, 1);
        return;
    }
    struct block_info *block = block_table_get_info(block_id);
    *block = (struct block_info){
        .address = address,
        .requested_bytes = TRUNCATE_SIZE(bytes),
        .node_id = sample.stack_id,
        .peak_epoch = heap_peak_epoch,
        .flags = flags | (kind == ALLOCATION_BY_REALLOC ? BLOCK_IS_FROM_REALLOC : 0),
        .sample_shift = sample.sample_shift,
        .fork_generation = runtime.fork_generation};
    if (!sample.is_skipped) {
        history_record_allocation(block);
        if (kind != ALLOCATION_INITIALIZED)
            fill_new_capacity(block, 0, sample.stack_id);
    }
    if (kind != ALLOCATION_BY_REALLOC)
        copy_detection_add_candidate(block, block_id,
                                     start_ns ? runtime_get_time_ns() - allocation_ns : 0);
    store_block_entry(block, block_id);
}

void tracking_record_failed_allocation(void)
{
    struct rlimit limit;
    if (TRY_SYSCALL(prlimit64, 0, RLIMIT_AS, 0, (long)&limit) == 0 &&
        limit.rlim_cur != RLIM_INFINITY)
        file_table_add_executable(FILE_REACHED_ADDRESS_LIMIT);
}

/*
 * Records the growth of `old_block` by copy, transfers its history to `match->destination`, and
 * unlocks that block's shadow entry. Returns the ID of the array's resize site.
 */
static uint32_t record_growth_by_copy(const struct block_allocator *allocator,
                                      struct block_info *old_block, struct block_usage old_usage,
                                      const struct copy_match *match)
{
    struct block_info *new_block = block_table_get_info(match->destination.block_id);
    if (match->is_confident) {
        tree_set_frame_flags(new_block->node_id, FRAME_ALLOCATES_ARRAYS | FRAME_GROWS_BY_COPY);
        tree_set_frame_flags(history_get_stack_id(old_block), FRAME_ALLOCATES_ARRAYS);
    }
    /* Revert the increment of `block_count` that history_record_allocation made for `new_block`. */
    if (new_block->call_site_id)
        ATOMIC_ADD(tree_get_alloc_totals(new_block->call_site_id)->block_count,
                   -(UINT64_C(1) << new_block->sample_shift));
    if (!history_has_resize_site(old_block))
        history_attach_resize_site(old_block, allocator->get_copy_stack(old_block, new_block));
    history_update_stride(old_block, old_usage, new_block->requested_bytes);
    if (new_block->peak_epoch != heap_peak_epoch)
        old_usage.flags |= KEY_COPIED_AT_PEAK;
    history_record_resize(old_block, old_usage, new_block->requested_bytes, new_block->address);
    if (old_block->call_site_id) {
        struct log_resize_totals *totals = tree_get_resize_totals(old_block->call_site_id);
        ATOMIC_ADD(totals->copy_count, 1);
        ATOMIC_ADD(totals->copy_score, match->score);
    }

    const struct block_info destination = *new_block;
    *new_block = *old_block;
    new_block->address = destination.address;
    new_block->peak_epoch = destination.peak_epoch;
    new_block->fill_budget_index = destination.fill_budget_index;
    new_block->fill_limit_bits = destination.fill_limit_bits;
    new_block->flags = destination.flags | BLOCK_IS_ARRAY;
    block_table_set_entry(destination.address, match->destination.block_id);
    return old_block->call_site_id;
}

void tracking_free_block(const struct block_allocator *allocator, void *address, uint32_t entry)
{
    const uint64_t copy_end_ns = copy_detection_has_timed_candidate() ? runtime_get_time_ns() : 0;
    struct block_info block =
        entry & ENTRY_IS_PACKED ? block_unpack_entry(address, entry) : *block_table_get_info(entry);
    const size_t old_bytes = block.requested_bytes;
    const struct block_usage usage = fill_pattern_measure_final_usage(&block);
    const struct copy_match match =
        allocator_call_count <= max_copy_deadline && !(block.flags & BLOCK_IS_FROM_REALLOC)
            ? copy_detection_find_destination(&block, usage)
            : (struct copy_match){};
    uint32_t call_site_id = 0;
    if (match.destination.block_id)
        call_site_id = record_growth_by_copy(allocator, &block, usage, &match);
    else
        history_record_final_usage(&block, usage);
    if (!(entry & ENTRY_IS_PACKED))
        block_table_free_id(entry);

    const uint64_t free_start_ns =
        match.destination.start_ns && copy_end_ns ? runtime_get_time_ns() : 0;
    RUN_AS_PROGRAM(allocator->free(allocator, address));
    if (free_start_ns) {
        /*
         * The resize time covers the malloc, the copy and the free. It excludes the profiler's work
         * between `copy_end_ns` and `free_start_ns`.
         */
        const uint64_t copy_ns = copy_end_ns - match.destination.start_ns;
        timing_record_resize(call_site_id, old_bytes,
                             timing_get_elapsed_ns(free_start_ns - copy_ns));
        timing_record_copy(call_site_id, usage.used_bytes, copy_ns);
    }
    runtime_set_activity(ACTIVITY_PROGRAM);
}

/*
 * Records a realloc that changed the size of `block` to `new_bytes`. `stack_id` is used for the
 * first growth. If `block` has never grown, a shrink classifies it as a dynamic array only if
 * BLOCK_IS_FROM_REALLOC is set.
 */
static void record_realloc(struct block_info *block, struct block_usage old_usage, size_t new_bytes,
                           const char *new_address, uint32_t stack_id)
{
    if (!history_has_resize_site(block) && new_bytes > block->requested_bytes) {
        tree_set_frame_flags(stack_id, FRAME_ALLOCATES_ARRAYS);
        tree_set_frame_flags(history_get_stack_id(block), FRAME_ALLOCATES_ARRAYS);
        history_attach_resize_site(block, stack_id);
    } else if (!history_has_resize_site(block) && block->flags & BLOCK_IS_FROM_REALLOC) {
        history_attach_resize_site(block, history_get_stack_id(block));
    }
    if (history_has_resize_site(block)) {
        history_record_resize(block, old_usage, new_bytes, new_address);
        block->flags |= BLOCK_IS_FROM_REALLOC;
    }
    block->requested_bytes = TRUNCATE_SIZE(new_bytes);
}

void *tracking_reallocate_block(const struct block_allocator *allocator, void *address,
                                uint32_t block_id, size_t new_bytes,
                                const struct frame_registers *caller)
{
    struct block_info *block = block_table_get_info(block_id);
    const size_t old_bytes = block->requested_bytes;
    const size_t old_usable_bytes = block_get_usable_bytes(block);
    const struct block_usage old_usage =
        new_bytes == old_bytes || history_extends_growth_run(block, new_bytes)
            ? (struct block_usage){.used_bytes = old_bytes}
            : fill_pattern_measure_final_usage(block);
    const bool is_first_growth = !history_has_resize_site(block) && new_bytes > old_bytes;
    const uint32_t stack_id =
        is_first_growth ? allocator->capture_resize_stack(allocator, address, caller) : 0;
    const int64_t old_heap_bytes = allocator->get_heap_bytes(address, old_bytes);

    const uint64_t start_ns = start_resize_timer(old_bytes);
    char *new_address;
    RUN_AS_PROGRAM(new_address = allocator->reallocate(allocator, address, new_bytes));
    const uint64_t elapsed_ns = start_ns ? timing_get_elapsed_ns(start_ns) : 0;

    if (new_address) {
        if (new_bytes != old_bytes) {
            record_realloc(block, old_usage, new_bytes, new_address, stack_id);
            if (start_ns && history_has_resize_site(block))
                timing_record_resize(block->call_site_id, old_bytes, elapsed_ns);
            block->flags &= (uint8_t)~BLOCK_MAY_USE_SLACK;
            heap_peak_add_bytes(allocator->get_heap_bytes(new_address, new_bytes) - old_heap_bytes);
        }
        block->address = new_address;
        if (new_bytes > old_bytes) {
            history_update_stride(block, old_usage, old_bytes);
            fill_new_capacity(block, old_usable_bytes, history_get_stack_id(block));
        }
    } else {
        tracking_record_failed_allocation();
    }
    store_block_entry(block, block_id);
    runtime_set_activity(ACTIVITY_PROGRAM);
    return new_address;
}

uint32_t tracking_expand_entry(void *address, uint32_t entry, uint8_t flags)
{
    if (!(entry & ENTRY_IS_PACKED))
        return entry;
    const uint32_t block_id = block_table_allocate_id();
    if (block_id) {
        struct block_info *block = block_table_get_info(block_id);
        *block = block_unpack_entry(address, entry);
        block->flags = flags;
    }
    return block_id;
}
