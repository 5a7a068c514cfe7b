/* Interposes the malloc family. */
#include "profiler/preload/block_tracking.h"
#include "profiler/preload/copy_detection.h"
#include "profiler/preload/heap_peak.h"
#include "profiler/preload/process.h"

#include <malloc.h>
#include <stdckdint.h>
#include <stdlib.h>

static void *call_real_realloc(const struct block_allocator *, void *address, size_t bytes)
{
    return REAL(realloc)(address, bytes);
}

static void call_real_free(const struct block_allocator *, void *address)
{
    REAL(free)(address);
}

static int64_t get_chunk_bytes(const void *address, size_t)
{
    return get_malloc_chunk_bytes(address);
}

static uint32_t capture_realloc_stack(const struct block_allocator *, const void *,
                                      const struct frame_registers *caller)
{
    return capture_complete_stack(caller);
}

static uint32_t get_destination_stack(const struct block_info *, const struct block_info *new_block)
{
    return new_block->node_id;
}

static const struct block_allocator libc_allocator = {.reallocate = call_real_realloc,
                                                      .free = call_real_free,
                                                      .get_heap_bytes = get_chunk_bytes,
                                                      .capture_resize_stack = capture_realloc_stack,
                                                      .get_copy_stack = get_destination_stack};

/* Adds the new block at `address`, which may be NULL, to the heap size. Returns `address`. */
static void *count_untracked_block(void *address)
{
    if (address)
        heap_peak_add_bytes(get_malloc_chunk_bytes(address));
    return address;
}

/*
 * Records an allocation of `bytes` at `address`, or a failure if `address` is NULL. Sets
 * ACTIVITY_PROGRAM and returns `address`.
 */
static inline void *record_allocation_result(void *address, size_t bytes,
                                             struct stack_sample sample, enum allocation_kind kind,
                                             uint64_t start_ns)
{
    if (!address) {
        tracking_record_failed_allocation();
        runtime_set_activity(ACTIVITY_PROGRAM);
        return nullptr;
    }
    allocator_call_count++;
    if (sample.is_skipped && bytes < PACKED_SIZE_LIMIT)
        block_table_set_entry(address, block_pack_entry(sample.stack_id, bytes));
    else
        tracking_add_block(address, bytes, sample, kind, 0, start_ns);
    heap_peak_add_bytes(get_malloc_chunk_bytes(address));
    runtime_set_activity(ACTIVITY_PROGRAM);
    return address;
}

/*
 * Calls stack_capture_allocation_sample. Captures the complete stack if `bytes` is
 * PACKED_SIZE_LIMIT or more, so that an array is detected early in its growth.
 */
static inline struct stack_sample capture_allocation_stack(const struct frame_registers *caller,
                                                           size_t bytes)
{
    return stack_capture_allocation_sample(caller, bytes, bytes < PACKED_SIZE_LIMIT);
}

/*
 * If another library wraps `name`, it calls the __libc_ alias from within the profiler's `name`.
 * Profiling the alias would then record the call twice.
 */
#define IS_ALIAS_PROFILED(name) (process_is_profiled() && REAL(name) == REAL(__libc_##name))

#define INTERPOSE_ALLOCATOR(name, is_profiled, parameters, arguments, requested_bytes, kind) \
    EXPORTED void *name parameters                                                           \
    {                                                                                        \
        if (!(is_profiled))                                                                  \
            return REAL(name) arguments;                                                     \
        if (tracking_is_in_outer_allocator)                                                  \
            return count_untracked_block(REAL(name) arguments);                              \
        runtime_set_activity(ACTIVITY_PROFILER);                                             \
        const struct stack_sample sample =                                                   \
            capture_allocation_stack(&GET_CALLER_REGISTERS(), requested_bytes);              \
        const uint64_t start_ns = start_copy_timer(sample, requested_bytes);                 \
        void *address;                                                                       \
        RUN_AS_PROGRAM(address = REAL(name) arguments);                                      \
        return record_allocation_result(address, requested_bytes, sample, kind, start_ns);   \
    }
INTERPOSE_ALLOCATOR(aligned_alloc, process_is_profiled(), (size_t alignment, size_t bytes),
                    (alignment, bytes), bytes, ALLOCATION_UNINITIALIZED)

#define INTERPOSE_ALLOCATOR_AND_ALIAS(name, ...)                  \
    INTERPOSE_ALLOCATOR(name, process_is_profiled(), __VA_ARGS__) \
    INTERPOSE_ALLOCATOR(__libc_##name, IS_ALIAS_PROFILED(name), __VA_ARGS__)
INTERPOSE_ALLOCATOR_AND_ALIAS(malloc, (size_t bytes), (bytes), bytes, ALLOCATION_UNINITIALIZED)
INTERPOSE_ALLOCATOR_AND_ALIAS(calloc, (size_t count, size_t bytes), (count, bytes), count *bytes,
                              ALLOCATION_INITIALIZED)
INTERPOSE_ALLOCATOR_AND_ALIAS(memalign, (size_t alignment, size_t bytes), (alignment, bytes), bytes,
                              ALLOCATION_UNINITIALIZED)
INTERPOSE_ALLOCATOR_AND_ALIAS(valloc, (size_t bytes), (bytes), bytes, ALLOCATION_UNINITIALIZED)
INTERPOSE_ALLOCATOR_AND_ALIAS(pvalloc, (size_t bytes), (bytes),
                              (bytes + runtime.page_bytes - 1) & -runtime.page_bytes,
                              ALLOCATION_UNINITIALIZED)

EXPORTED int posix_memalign(void **address, size_t alignment, size_t bytes)
{
    const int status = REAL(posix_memalign)(address, alignment, bytes);
    if (status == 0 && process_is_profiled())
        record_allocation_result(*address, bytes,
                                 capture_allocation_stack(&GET_CALLER_REGISTERS(), bytes),
                                 ALLOCATION_UNINITIALIZED, 0);
    return status;
}

EXPORTED void free(void *address)
{
    if (!address)
        return;
    uint32_t entry = 0;
    if (process_is_profiling_active) {
        runtime_set_activity(ACTIVITY_PROFILER);
        const int64_t chunk_bytes = get_malloc_chunk_bytes(address);
        const bool is_direct_call = !tracking_is_in_outer_allocator;
        allocator_call_count += is_direct_call;
        if ((allocator_call_count <= max_copy_deadline && is_direct_call) ||
            block_table_has_id(address))
            entry = block_table_remove_entry(address);
        heap_peak_add_bytes(-chunk_bytes);
        runtime_set_activity(entry ? ACTIVITY_PROFILER : ACTIVITY_PROGRAM);
    }
    if (entry)
        tracking_free_block(&libc_allocator, address, entry);
    else
        REAL(free)(address);
}

EXPORTED void __libc_free(void *address)
{
    if (IS_ALIAS_PROFILED(free))
        free(address);
    else
        REAL(__libc_free)(address);
}

/* Implements realloc in a profiled process. */
static void *reallocate_block(void *address, size_t bytes, const struct frame_registers *caller)
{
    if (address && !bytes) { /* glibc's realloc also frees the block in this case. */
        free(address);
        return nullptr;
    }
    void *new_address;
    if (tracking_is_in_outer_allocator && !block_table_has_id(address)) {
        const int64_t old_chunk_bytes = address ? get_malloc_chunk_bytes(address) : 0;
        new_address = REAL(realloc)(address, bytes);
        heap_peak_add_bytes(new_address ? get_malloc_chunk_bytes(new_address) - old_chunk_bytes
                                        : 0);
        return new_address;
    }
    if (!address) { /* Most C arrays start with realloc(NULL), so sampling never skips this call. */
        RUN_AS_PROGRAM(new_address = REAL(realloc)(nullptr, bytes));
        const struct stack_sample sample = {.stack_id = capture_complete_stack(caller)};
        return record_allocation_result(new_address, bytes, sample, ALLOCATION_BY_REALLOC, 0);
    }

    runtime_set_activity(ACTIVITY_PROFILER);
    const uint32_t block_id = tracking_expand_entry(address, block_table_remove_entry(address), 0);
    if (block_id)
        return tracking_reallocate_block(&libc_allocator, address, block_id, bytes, caller);

    /* The old block is untracked, so the result counts as a new allocation. */
    const int64_t old_chunk_bytes = get_malloc_chunk_bytes(address);
    RUN_AS_PROGRAM(new_address = REAL(realloc)(address, bytes));
    heap_peak_add_bytes(new_address ? -old_chunk_bytes : 0);
    return record_allocation_result(new_address, bytes, capture_allocation_stack(caller, bytes),
                                    ALLOCATION_INITIALIZED, 0);
}

EXPORTED void *realloc(void *address, size_t bytes)
{
    return process_is_profiled() ? reallocate_block(address, bytes, &GET_CALLER_REGISTERS())
                                 : REAL(realloc)(address, bytes);
}

EXPORTED void *__libc_realloc(void *address, size_t bytes)
{
    return IS_ALIAS_PROFILED(realloc) ? reallocate_block(address, bytes, &GET_CALLER_REGISTERS())
                                      : REAL(__libc_realloc)(address, bytes);
}

EXPORTED void *reallocarray(void *address, size_t count, size_t elem_size)
{
    if (!process_is_profiled())
        return REAL(reallocarray)(address, count, elem_size);
    size_t bytes;
    if (ckd_mul(&bytes, count, elem_size))
        bytes = SIZE_MAX;
    return reallocate_block(address, bytes, &GET_CALLER_REGISTERS());
}

EXPORTED size_t malloc_usable_size(void *address)
{
    const uint32_t entry =
        address && process_is_profiling_active ? block_table_get_entry(address) : 0;
    if (is_block_id(entry) && block_table_try_lock_entry(address, entry)) {
        block_table_get_info(entry)->flags |= BLOCK_MAY_USE_SLACK;
        block_table_set_entry(address, entry);
    }
    return REAL(malloc_usable_size)(address);
}
